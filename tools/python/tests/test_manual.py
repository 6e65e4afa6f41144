"""The manual builds as a site, its links lead somewhere, and its reference is whole."""

import inspect
import json
import os
import re
import subprocess
import sys

import pytest

import hopcast
from support import SOURCE

PAGES = sorted((SOURCE / "docs").rglob("*.md"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--site-dir", folder], cwd=SOURCE, check=True)
    return folder


def test_every_page_can_be_searched_and_is_in_the_index_and_the_menu(site):
    searched = {entry["location"] for entry in json.loads((site / "search/search_index.json").read_text())["docs"]}
    for page in PAGES:
        name = str(page.relative_to(SOURCE / "docs"))
        assert name.replace(".md", ".html") in searched
        assert f"- {name}\n" in (SOURCE / "mkdocs.yml").read_text()
        assert name == "index.md" or f"]({name})" in (SOURCE / "docs/index.md").read_text()


def test_every_link_leads_to_its_file_and_heading(site):
    broken = []
    for page in [SOURCE / "README.md", *PAGES]:
        for file, heading in re.findall(r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", page.read_text()):
            target = page.parent / file if file else page
            built = (site / os.path.relpath(target, SOURCE / "docs")).with_suffix(".html")
            if not target.exists() or (heading and f'id="{heading}"' not in built.read_text()):
                broken.append(f"{page.name}: {file}#{heading}")
    assert broken == []


@pytest.mark.parametrize("name", hopcast.__all__)
def test_the_python_page_has_each_name_with_its_arguments(name):
    thing = getattr(hopcast, name)
    page = (SOURCE / "docs/python.md").read_text().replace("*, ", "")
    arguments = f"({', '.join(inspect.signature(thing).parameters)})`" if inspect.isfunction(thing) else ""
    assert f"`{name}{arguments}" in page


def test_the_packages_have_one_version():
    assert f'\nversion = "{hopcast.__version__}"\n' in (SOURCE / "pyproject.toml").read_text()
    assert f"version: {hopcast.__version__}\n" in (SOURCE / "tools/packaging/conda/recipe.yaml").read_text()
