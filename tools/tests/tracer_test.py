"""Traces traced_program.cpp under Open MPI and replays it. Its arguments are the build's folder and the study."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, STUDY = (Path(sys.argv.pop(1)) for _ in range(2))
PROGRAM = BUILD / "bin/hopcast-traced-program"
RANKS = 4
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")


class TracerTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        scenario = {"machine": {"preset": "infiniband-edr"}, "workload": {"type": "trace", "file": "hopcast-trace"}}
        (self.folder / "a.json").write_text(json.dumps(scenario))

    def call(self, *command, status=0):
        done = subprocess.run([str(word) for word in command], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def trace(self, part, status=0, program=PROGRAM):
        done = self.call("mpirun", "-n", RANKS, "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
                         "-x", f"LD_PRELOAD={BUILD}/lib/libhopcast-trace.so", program, part, status=status)
        if status == 0:
            printed = self.call("otf2-print", "--warnings-as-errors", "-A", "hopcast-trace/traces.otf2")
            self.assertEqual(printed.stderr, "")
            self.assertNotIn("INVALID", printed.stdout)
        return done.stderr

    def hopcast(self, command, *settings, status=0):
        flags = [word for setting in settings for word in ("--set", setting)]
        done = self.call(BUILD / "bin/hopcast", command, "a.json", "--format", "json", *flags, status=status)
        return json.loads(done.stdout) if status == 0 else done.stderr

    def test_every_way_to_send_is_one_message(self):
        self.assertNotIn("not recorded", self.trace("messages"))
        result = self.hopcast("run")["results"][0]
        self.assertEqual(result["messages"], RANKS * 10)
        self.assertEqual(result["bytes"], RANKS * (100 + 200 + 300 + 400 + 3 * 500 + 600 + 700 + 100_000))
        counts = {row["call"]: row["count"] for row in self.hopcast("validate")["calls"]}
        self.assertEqual([counts[call] for call in ("MPI_Startall", "MPI_Waitall", "MPI_Waitany")],
                         [RANKS * 3, RANKS * 4, RANKS * 2])

    def test_collectives_keep_their_sizes_roots_and_communicators(self):
        self.trace("collectives")
        others = RANKS - 1
        expected = {
            ("allreduce", "recursive-doubling"): RANKS * 2 * (80 + 4),  # the 4 B make the communicator
            ("bcast", "linear"): others * 1000 + 2 * 7,
            ("reduce", "linear"): others * 800,
            ("gather", "linear"): others * 100,
            ("scatter", "linear"): others * 200,
            ("gatherv", "linear"): 20 + 30 + 40,
            ("scatterv", "linear"): 10 + 20 + 30,
            ("allgather", "ring"): RANKS * others * 50,
            ("allgatherv", "ring"): others * 100,
            ("alltoall", "pairwise"): RANKS * others * 30,
            ("alltoallv", "pairwise"): sum(10 * a + b for a in range(RANKS) for b in range(RANKS) if a != b),
            ("scan", "linear"): others * 40,
            ("reduce_scatter_block", "ring"): RANKS * others * 16,
            ("reduce_scatter", "ring"): others * 400,
        }
        result = self.hopcast("run", *(f"mpi.algorithms.{name}={algorithm}" for name, algorithm in expected))
        self.assertEqual(result["results"][0]["bytes"], sum(expected.values()))

    def test_one_sided_calls_replay_under_every_kind_of_epoch(self):
        self.assertNotIn("not recorded", self.trace("windows"))
        self.assertEqual(self.hopcast("run")["results"][0]["bytes"], RANKS * (1000 + 2000 + 24 + 8))

    def test_a_call_that_is_not_recorded_is_listed_and_refused(self):
        listed = self.trace("unrecorded")
        for call in ("MPI_Comm_idup", "MPI_Wait"):
            self.assertIn(f"not recorded: {call} ({RANKS} calls)", listed)
        self.assertRegex(self.hopcast("run", status=2), 'rank 0, event .*"MPI_Comm_idup" cannot be replayed')

    def test_neighbourhood_collectives_are_their_messages(self):
        self.assertNotIn("not recorded", self.trace("neighbours"))
        result = self.hopcast("run", "mpi.algorithms.allreduce=recursive-doubling")["results"][0]
        making_communicators = 2 * RANKS * 2 * 4
        self.assertEqual(result["bytes"], (RANKS - 1) * 2100 + RANKS * 30_000 + making_communicators)

    def test_a_fortran_program_is_recorded(self):
        self.call("mpifort", Path(__file__).resolve().parent / "traced_program.f90", "-o", "ring")
        self.assertNotIn("not recorded", self.trace("", program="./ring"))
        result = self.hopcast("run", "mpi.algorithms.allreduce=recursive-doubling")["results"][0]
        self.assertEqual(result["bytes"], RANKS * (800 + 2 * 80))

    def test_a_probe_waits_for_its_message(self):
        self.trace("probes")
        slow = self.hopcast("run", 'machine.loggp={"L": "100s", "o": 0, "g": 0}')["results"][0]
        self.assertGreater(slow["time_us"], RANKS * (100e6 + 20e3))  # no rank's work hides in the latency

    def test_a_persistent_send_stays_buffered(self):
        self.trace("buffered")
        self.assertEqual(self.hopcast("run")["results"][0]["bytes"], RANKS * 100_000)

    def test_threads_in_mpi_at_once_spoil_the_trace_and_not_the_run(self):
        self.assertIn("while another thread was in MPI", self.trace("threads"))
        self.assertIn("calls are missing", self.hopcast("run", status=2))

    def test_a_crashed_run_is_cut_off_and_is_not_overwritten(self):
        self.trace("crash", status=1)
        self.assertIn("cut off", self.hopcast("run", status=2))
        self.assertIn("exists already", self.trace("steps", status=2))

    def test_the_study_measures_calibrates_traces_and_predicts(self):
        done = self.call(sys.executable, STUDY, "--build", BUILD, "--quick", "--repeats", 1, "--keep", "kept", "--",
                         PROGRAM)
        self.assertIn("communication", done.stdout)
        report = json.loads((self.folder / "kept/1/comparison.json").read_text())
        self.assertEqual({row["call"]: row["count"] for row in report["calls"]},
                         {"MPI_Sendrecv": 200, "MPI_Allreduce": 200})
        run = self.call(BUILD / "bin/hopcast", "run", "kept/1/scenario.json", "--format", "json",
                        "--set", "mpi.algorithms.allreduce=recursive-doubling")
        self.assertEqual(json.loads(run.stdout)["results"][0]["bytes"], 200 * (20_000 + 8))


if __name__ == "__main__":
    unittest.main()
