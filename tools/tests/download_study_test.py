"""The download command, against a mirror in a scratch folder."""

import csv
import io
import json
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
HEADER = "file,repository,commit,path,member\n"


class DownloadStudy(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.study = self.scratch / "study"
        self.study.mkdir()
        self.commit = self.scratch / "mirror/lab/runs/abc"
        self.commit.mkdir(parents=True)

    def download(self, sources):
        (self.study / "sources.csv").write_text(HEADER + sources)
        command = [ROOT / "tools/download_study.py", self.study, "--host", (self.scratch / "mirror").as_uri()]
        return subprocess.run([sys.executable, *command], capture_output=True, text=True)

    def test_takes_files_and_members_and_summarises_schedules(self):
        (self.commit / "a log.out").write_text("latency")
        times = b"#MessageSize Rank0Time(us) Rank1Time(us)\n16 1.0 4.0\n16 9.0 2.0\n16 3.0 5.0\n"
        with tarfile.open(self.commit / "runs.tar.xz", "w:xz") as archive:
            member = tarfile.TarInfo("day/ring.csv")
            member.size = len(times)
            archive.addfile(member, io.BytesIO(times))
        result = self.download("log.txt,lab/runs,abc,a log.out,\n"
                               "ring_n2_ppn1_16B.csv,lab/runs,abc,runs.tar.xz,day/ring.csv\n")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual((self.study / "log.txt").read_text(), "latency")
        # The slowest ranks took 4, 9 and 5; each of two steps moves half of 16 bytes.
        self.assertEqual((self.study / "schedules.csv").read_text().splitlines()[1:], ["ring-shift,,2,1,8,max,5.000"])

    def test_keeps_what_is_there(self):
        (self.study / "log.txt").write_text("mine")
        self.assertEqual(self.download("log.txt,lab/runs,abc,gone.out,\n").returncode, 0)
        self.assertEqual((self.study / "log.txt").read_text(), "mine")

    def test_names_what_it_cannot_fetch_and_writes_nothing(self):
        for sources, cause in [("log.txt,lab/runs,abc,gone.out,\n", "gone.out"),
                               ("../log.txt,lab/runs,abc,gone.out,\n", "outside")]:
            result = self.download(sources)
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)
            self.assertEqual([file.name for file in self.study.iterdir()], ["sources.csv"])

    def test_every_public_study_has_a_source_for_each_file(self):
        listings = list(ROOT.glob("validation/studies/*/sources.csv"))
        self.assertTrue(listings)
        for listing in listings:
            study = json.loads(listing.with_name("study.json").read_text())
            listed = {row["file"] for row in csv.DictReader(listing.read_text().splitlines())}
            wanted = {entry["file"] for entry in study["calibrate"] + study["predict"]}
            self.assertLessEqual(wanted - {"schedules.csv"}, listed)


if __name__ == "__main__":
    unittest.main()
