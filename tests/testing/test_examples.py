"""The guide's first example, used as a reader would: from a folder of their own."""

import json
import os
import shutil
import subprocess
import sys

from tests.support import ROOT, tableref

EXAMPLES = ROOT / "docs" / "examples"


def test_the_fixture_works_in_somebody_elses_suite(tmp_path):
    for name in ("bullseye.py", "test_bullseye.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


def test_an_installed_game_is_found_by_its_entry_point(tmp_path):
    shutil.copy(EXAMPLES / "bullseye.py", tmp_path)
    info = tmp_path / "bullseye-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: bullseye\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[tableref.games]\nbullseye = bullseye:Bullseye\n")
    trace = tmp_path / "three.vcd"
    trace.write_text(
        "$timescale 1 s $end $var wire 1 ! GPIO24 $end $enddefinitions $end\n#0 1!\n#1 0!\n#2 1!\n"
    )
    installed = os.environ | {"PYTHONPATH": str(tmp_path)}
    options = ("--game", "bullseye", "--table", ROOT / "tests/table.toml", "--json")
    lines = tableref("replay", trace, *options, env=installed).stdout.splitlines()
    assert [json.loads(line)["event"] for line in lines][2:4] == ["hit", "turn_ended"]


def test_the_guide_shows_the_test_that_is_run():
    assert (EXAMPLES / "test_bullseye.py").read_text() in (ROOT / "docs/new-game.md").read_text()


def test_the_example_in_the_fixtures_manual_passes(sim_table):
    code = (ROOT / "docs/testing.md").read_text().split("```python\n")[1].split("```")[0]
    exec(code, example := {})
    example["test_a_centre_flick_and_a_pass"](sim_table)
