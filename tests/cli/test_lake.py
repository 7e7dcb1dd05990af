import os
import pty
import re
import shutil
import subprocess
from contextlib import suppress

import pytest

from firmware_host.table.loading import load_table, parse_table
from tests.support import ROOT, TABLE, TABLEREF, ZONED, tableref


@pytest.mark.trial
@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--lake 18", "the centre (60 mm) is not smaller than the lake (18 mm)"),
        ("--lake 18 --centre 6 --turtle 3", "a 3 mm turtle is too small"),
        ("--lake 400", "the sensors must be less than 500 mm apart"),
        ("--turtle nan", "'--turtle': 'nan' is not a size from 1 to 1000"),
        ("--centre -5", "'--centre': '-5' is not a size from 1 to 1000"),
        ("--ramp 20", "a 30 mm turtle does not fit on a 20 mm ramp"),
        ("--beams 0", "4<=x<=32"),
        ("--into missing.toml", "no such file"),
        (f"--out {os.devnull}/lake", "cannot write here"),
    ],
)
def test_nonsense_is_refused_before_anything_is_written(tmp_path, options, said):
    done = tableref("lake", "plan", *options.split(), cwd=tmp_path)
    assert done.returncode == 2
    assert said in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_outlined_lake_has_no_diameter_to_set(tmp_path):
    outline = "lake.outline_mm = [[-90, -60], [90, -60], [90, 60], [-90, 60]]"
    (tmp_path / "t.toml").write_text(f"panel.pass = 17\n{outline}\n")
    done = tableref("lake", "plan", "--into", "t.toml", "--lake", "200", cwd=tmp_path)
    assert done.returncode == 2
    assert "--lake: t.toml gives the shore as `outline_mm`" in done.stderr


@pytest.mark.trial
def test_drawing_a_crowded_lake_warns_of_it(tmp_path):
    done = tableref("lake", "draw", "--table", TABLE, "--paper", "Letter", cwd=tmp_path)
    right = re.search(r"Right +(9\d\.\d%)", done.stdout)[1]
    assert "warning: sensors too close to build" in done.stdout
    assert right in (tmp_path / "lake/map.svg").read_text()


def test_zone_sensors_are_not_planned_away(tmp_path):
    path = shutil.copy(ZONED, tmp_path / "ours.toml")
    done = tableref("lake", "plan", "--into", path, cwd=tmp_path)
    assert done.returncode == 2
    assert "tableref lake draw" in done.stderr
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("kind", "files"), [("beam", {"zones.svg", "template.pdf"}), ("reflective", {"zones.svg"})]
)
def test_drawing_zone_sensors_says_where_each_goes(tmp_path, kind, files):
    lake = f'{{ zone_sensors = "{kind}", zones = {{ centre = [5], edge = [6, 13] }} }}'
    (tmp_path / "t.toml").write_text(f"panel.pass = 17\nlake = {lake}")
    done = tableref("lake", "draw", "--table", "t.toml", cwd=tmp_path)
    centre, near, far, *_ = done.stdout.splitlines()
    assert centre == "1. centre sensor 1 (GPIO5): at the middle"
    assert re.fullmatch(r"2. edge sensor 1 \(GPIO6\): \d+ mm towards the river", near)
    assert far.endswith("mm away from the river")
    assert "warning" not in done.stdout
    assert {path.name for path in (tmp_path / "lake").iterdir()} == files
    assert near in (tmp_path / "lake/zones.svg").read_text()


def test_there_is_nothing_to_draw_without_beams(tmp_path):
    done = tableref("lake", "draw", "--table", ROOT / "wiring/panel.toml", cwd=tmp_path)
    assert done.returncode == 2
    assert "the lake has no beams" in done.stderr


@pytest.mark.trial
def test_planning_into_a_file_on_a_terminal(tmp_path):
    path = shutil.copy(ROOT / "wiring/starter.toml", tmp_path / "ours.toml")
    command = [TABLEREF, "lake", "plan", "--into", path, "--lake", "170", "--beams", "5"]
    screen, terminal = pty.openpty()
    options = {"cwd": tmp_path, "env": os.environ | {"TERM": "xterm"}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, **options) as planner:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
            while more := reader.read(4096):
                shown += more
        printed = planner.stdout.read()
    assert planner.returncode == 0
    assert b"Searching" in shown
    assert "with every sensor 4 mm off" in printed
    lake = load_table(path).lake
    assert (lake.lake_diameter_mm, len(lake.beams), lake.river) == (170, 5, "GPIO4")
    section = (tmp_path / "lake/lake.toml").read_text()
    assert parse_table(f"[panel]\npass = 17\n{section}").lake == lake
    assert (tmp_path / "lake/template.pdf").read_bytes().startswith(b"%PDF")
