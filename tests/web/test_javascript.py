"""The JavaScript's check catches mistakes in any new file, and leaves the older files alone."""

import shutil

import pytest

from tests.support import ROOT, missing
from tests.web import javascript

STATIC = "firmware_host/web/static"


@pytest.fixture
def check(tmp_path):
    """Checks a copy of the page's scripts, with one more file."""
    if reason := javascript.absent():
        missing(f"The JavaScript cannot be checked: {reason}")
    shutil.copytree(ROOT / STATIC, tmp_path / STATIC)
    for name in ("biome.json", "tsconfig.json", "package.json"):
        shutil.copy(ROOT / name, tmp_path)

    def with_file(path, text):
        (tmp_path / path).write_text(text)
        return "\n".join(javascript.problems(tmp_path))

    return with_file


def test_a_sound_file_passes_though_it_imports_an_older_one(check):
    text = 'import { h } from "./dom.js";\n\nexport const rule = h("hr", {});\n'
    assert check(f"{STATIC}/new.js", text) == ""


@pytest.mark.trial
@pytest.mark.parametrize("path", [f"{STATIC}/views/new.js", "new.mjs"])
@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("export const same = Date.now() == 1;\n", "noDoubleEquals"),
        ("export const  one = 1\n", "format"),
        ('export const root = Math.sqrt("four");\n', "TS2345"),
        ("export const twice = (n) => 2 * n;\n", "TS7006"),
    ],
)
def test_a_mistake_in_a_new_file_fails(check, path, text, complaint):
    found = check(path, text)
    assert complaint in found
    assert path in found


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 1)])
def test_without_node_it_says_so_and_fails_only_in_ci(monkeypatch, capsys, tmp_path, ci, status):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    assert javascript.main() == status
    assert "Node.js is not installed" in capsys.readouterr().out


def test_every_exempt_file_still_exists():
    assert [name for name in javascript.exempt(ROOT) if not (ROOT / name).exists()] == []
