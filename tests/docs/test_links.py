"""The manual builds into a site, in which every relative link and anchor resolves."""

import re
import shutil

import pytest
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from docs.manual import ROOT


def build_site(docs, site):
    """Fails on a dead link or anchor, and on a page that the navigation lacks."""
    build(load_config(str(ROOT / "mkdocs.yml"), docs_dir=str(docs), site_dir=str(site)))
    return site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_site(ROOT / "docs", tmp_path_factory.mktemp("site"))


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_the_links_from_outside_the_manual(name, site):
    text = (ROOT / name).read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]+)#?([^)]*)\)", text):
        assert (ROOT / path).exists(), path
        if anchor and path.startswith("docs/"):
            page = (site / path.removeprefix("docs/")).with_suffix(".html")
            assert f'id="{anchor}"' in page.read_text(encoding="utf-8"), f"{path}#{anchor}"


def test_every_image_is_shown():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert [path.name for path in ROOT.glob("docs/**/*.png") if f"{path.name})" not in text] == []


def test_a_dead_anchor_fails_the_build(tmp_path, caplog):
    docs = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    with (docs / "index.md").open("a", encoding="utf-8") as page:
        page.write("\n[dead](tutorial.md#nowhere)\n")
    with pytest.raises(Abort):
        build_site(docs, tmp_path / "site")
    assert "#nowhere" in caplog.text
