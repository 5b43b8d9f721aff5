"""The examples in the manual run as they are written."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ADDRESS = "http://127.0.0.1:8000"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
INTERPRETERS = {
    "sh": ["bash", "-c"],
    "python": [sys.executable, "-c"],
    "js": ["node", "--input-type=module", "--eval"],
}
STRICT_SHELL = 'set -e; curl() { command curl --fail "$@"; }\n'
BLOCK = re.compile(r"```(sh|python|js)\n((?:(?!```).)*)```(?:\n\n```(?:json|text)\n(.*?)```)?", re.DOTALL)
EXAMPLES = [
    pytest.param(*block, id=f"{page.name} {number}")
    for page in PAGES
    for number, block in enumerate(BLOCK.findall(page.read_text(encoding="utf-8")))
    if ADDRESS in block[1] and (block[0] == "js" or block[1].startswith(("curl", "import")))
]


def assert_shown(shown, answer):
    """The page may round numbers, and cut a list short."""
    if isinstance(shown, dict):
        assert shown.keys() == answer.keys()
        shown, answer = list(shown.values()), [answer[key] for key in shown]
    if isinstance(shown, list):
        assert len(shown) <= len(answer)
        for part, whole in zip(shown, answer, strict=False):
            assert_shown(part, whole)
    else:
        assert shown == pytest.approx(answer, abs=1e-4)


def decimals_in(text):
    return [float(number) for number in re.findall(r"\d+\.\d+", text)]


@pytest.mark.parametrize(("language", "code", "shown"), EXAMPLES)
def test_an_example_runs(server, tmp_path, language, code, shown):
    if language == "js" and not shutil.which("node"):
        pytest.skip("Node.js is not installed.")
    command = [*INTERPRETERS[language], STRICT_SHELL * (language == "sh") + code.replace(ADDRESS, server.url)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout or any(tmp_path.iterdir())
    if shown.startswith("{"):
        assert_shown(json.loads(re.sub(r",\s*…", "", shown)), json.loads(done.stdout))
    elif shown:  # Fits and samples may move a little between releases of the libraries.
        assert decimals_in(done.stdout) == pytest.approx(decimals_in(shown), abs=3e-3)


def anchors(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
