"""A file that cannot be understood gets one message, with its line, its cause and a cure."""

import random
import tomllib

import pytest

from firmware_host.errors import UserError
from firmware_host.table.convert import every_key
from firmware_host.table.lines import KeyLines
from firmware_host.table.loading import MAX_BYTES, TableFile, load_table, parse_table
from tests.support import TABLE, further

PANEL = '[panel]\npass = "GPIO17"\n'
AWKWARD = '''\
a = """one [ # "
two""" # b = 1
"c.d" . e = 1979-05-27 07:32:00
[[f]]
[[f.g]]
[[f]]
[[ f.g ]]
[[f.g]]
h = [ # ]
  [], 'x\\', "\\"]",
  { i = [1,
     2] },
]
[F.Color]
'''


def refusal(text):
    with pytest.raises(UserError) as caught:
        parse_table(text, "t.toml")
    return caught.value


@pytest.mark.parametrize(
    ("lines", "cause", "cure"),
    [
        ("udno = 4", "unknown key 'udno' in `panel`", "key is `undo`"),
        ("[Lihgts]", "unknown key 'Lihgts'", "key is `lights`"),
        ("[lake]\nlake_diameter = 4", "unknown key", "key is `lake_diameter_mm`"),
        ("[[race.snails]]\ncolour = 'red'\n[[race.snails]]\ncolur = 1", "colur", "`colour`"),
        ("[lights]\nxyzzy = 1", "unknown key", "driver, pin, order"),
        ("brightness = 0.2", "unknown key", "belongs under `lights`"),
        ("[play]\nname = 'x'", "unknown key", "above the first section"),
        ("Pass = 4", "given twice", "Keep one"),
        ("pass = 4", "not valid TOML", "already given"),
        ("[nodes.a]\n[nodes.A]", "given twice", "Keep one"),
        ("[nodes.'my lake']", "my lake", "letters, digits"),
        ("undo = 'GP4'", "which node", "lake:GP3"),
        ("undo = 'BOARD6'", "power or ground", "GPIO17"),
        ("undo = 'BOARD41'", "not on the 40-pin header", "GPIO17"),
        ("undo = 4.5", "not a pin", "GPIO17"),
        ("undo = GPIO4", "not valid TOML", "in quotes"),
        ("undo = \u201cGPIO4\u201d", "not valid TOML", "curly quotes"),
        ('undo = "GPIO4', "not valid TOML", "Close the quotes"),
        ("undo =", "not valid TOML", "a value"),
        ("undo: 4", "not valid TOML", "key = value"),
        ("; a note", "not valid TOML", "with #"),
        ("```", "not valid TOML", "backticks"),
        ("[lights]\nbrightness = 0,5", "not valid TOML", "decimal point"),
        ("[lake]\nlake_diameter_mm = 180 mm", "not valid TOML", "without a unit"),
        ("[play]\nauto_pass = True", "not valid TOML", "lower case"),
        ('[nodes.a]\nport = "\\\\.\\COM3"', "not valid TOML", "single quotes"),
        ("[lake]\nbeams = [{pin = 4}\n{pin = 5}]", "not valid TOML", "missing comma"),
        ("[play]\nlevel = 'refree'", "cannot be 'refree'", "Did you mean `referee`?"),
        ("[play]\nplayers = 5", "cannot be 5", "at least 1 and at most 4"),
        ("[play]\nplayers = ['Ann']", "too few for Turtle Splash!", "at least 2"),
        ("[play]\nplayers = [\n'Ann',\n' ']", "item 2 of `play.players` cannot be empty", "1 to"),
        ('[play]\nplayers = ["Ann", "\\u001b[2J"]', "control character", "Remove it"),
        ("[play]\nauto_pass = 'maybe'", "cannot be 'maybe'", "true or false"),
        ("[lights]\nbrightness = nan", "cannot be nan", "above 0 and at most 1"),
        ("[timings]\nmiss_s = 'inf'", "cannot be 'inf'", "a number"),
        ("[lights]\nbudget_ma = 0x" + "f" * 9000, "far too large", "Correct"),
        ("[[lake.beams]]\nfrom_mm = [1, 2, 3]", "a list of 3", "a [list] of 2"),
        ("[[lake.beams]]\nfrom_mm = [1, -inf]", "item 2 of `lake.beams.from_mm`", "a number"),
        ("[[race.snails]]", "`race.snails.colour` is missing", "Add it"),
        ("[[lights]]", "a list of 1", "a section"),
        ("a" + ".a" * 50_000 + " = 1", "500 dots", "Split"),
    ],
    ids=lambda value: value[:30],
)
def test_the_last_line_is_at_fault(lines, cause, cure):
    text = f"{PANEL}{lines}\n"
    error = refusal(text)
    assert error.place == f"t.toml, line {len(text.splitlines())}"
    assert cause in error.cause
    assert cure in error.cure


@pytest.mark.parametrize(
    "lines",
    [
        "[mqtt]\nhost = 'hub'\npassword = 987654",
        "[mqtt]\nhost = 'hub'\npassword = x987654",
        "[mqtt]\nhost = 'hub'\npasword = '987654'",
        "[mqtt]\nhost = 'hub'\npassword = ['987654']",
        '[mqtt]\nhost = "hub"\npassword = "987654\\n"',
        '[mqtt]\nhost = "hub"\npassword = "987654',
        "[nodes]\nkey = '987654'",
        "[nodes.red]\nkey = 987654",
        "[nodes.red]\nport = 'socket://me:987654@red:7420'",
    ],
)
def test_no_message_gives_a_secret_away(lines):
    assert "987654" not in str(refusal(PANEL + lines))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no `pass` button"),
        (b"#" * (MAX_BYTES + 1), "over the limit of 256 KiB"),
        (b"PK\x03\x04\x14\x00\x00\x00", "not a plain text file"),
        (rb"{\rtf1\ansi [panel]}", "not a plain text file"),
        ('\nname = "Zoë"'.encode("cp1252"), "line 2: a letter is in an unknown encoding"),
        (b"a = " + b"[" * 5000, "nested too deeply"),
        (b"a = " + b"{b = " * 5000, "nested too deeply"),
        (b"panel.pass = " + b"[" * 300 + b"]" * 300, "nested too deeply"),
        (b"name = " + (b"{" + b"b." * 400 + b"b = [\n") * 10 + b"]}" * 10, "nested too deeply"),
        (b"a = " + b"9" * 5000, "thousands of digits"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_files_that_are_no_table(tmp_path, content, cause):
    path = tmp_path / "t.toml"
    path.write_bytes(content)
    with pytest.raises(UserError, match=cause):
        load_table(path)


@pytest.mark.parametrize(
    ("name", "cause"), [("t.toml", "no such file"), (".", "folder"), ("t" * 300, "cannot be read")]
)
def test_paths_that_are_no_file(tmp_path, name, cause):
    with pytest.raises(UserError, match=cause):
        load_table(tmp_path / name)


@pytest.mark.parametrize(
    ("at", "line"),
    [
        (("c.d", "e"), 3),
        (("f", 0, "g", 0), 5),
        (("f", 1, "g", 0, "absent"), 7),
        (("f", 1, "g", 1, "h", 2), 10),
        (("f", 1, "g", 1, "h", 3, "i", 1), 12),
        (("f", "colour"), 14),
        (("b",), None),
    ],
)
def test_lines_are_found_in_any_toml(at, line):
    assert tomllib.loads(AWKWARD)
    assert KeyLines(AWKWARD).find(at) == line


def loads(text):
    """Whether the text is a table. Anything but a tidy refusal fails the test."""
    try:
        return all(warning.isprintable() for warning in TableFile(text, "t.toml").warnings)
    except UserError as error:
        message = str(error)
    assert message.isprintable()
    assert len(message) < 500
    return False


def test_any_value_for_any_key_loads_or_is_refused_tidily():
    values = ["0", "-1", "4", "1e400", "nan", "true", "07:32:00", "1979-05-27", "''", "'x'", "'4'"]
    values += ["[]", "[4]", "[[]]", "['x', 'x']", "[{}]", "{}", "{x = 4}", "'null'", '"\\u0000"']
    outcomes = {
        loads(f"{'.'.join(key)} = {value}\n" + ("" if "panel" in key else PANEL))
        for key in every_key()
        for value in values
    }
    assert outcomes == {True, False}


@pytest.mark.parametrize("rounds", [1000, further(30_000)])
def test_damaged_files_load_or_are_refused_tidily(rounds):
    chance = random.Random(1)
    samples = [TABLE.read_text(), PANEL + AWKWARD]
    pieces = [*" ".join(samples).split(), *"\n\"'[]{}#,.=\\ 0-\t\xa0\x1b\u2028é", "", '"""']
    loaded = 0
    for _ in range(rounds):
        text = chance.choice(samples)
        for _ in range(chance.randint(1, 2)):
            start = chance.randrange(len(text))
            text = text[:start] + chance.choice(pieces) + text[start + chance.choice([0, 1, 9]) :]
        loaded += loads(text)
    assert 0 < loaded < rounds


def test_toml_1_1_loads_and_its_lines_are_found():
    text = 'name = "\\x41da"\npanel = { # Two.\n  "p\\x61ss" = 17,\n  undo = UNDO,\n}\n'
    table = TableFile(text.replace("UNDO", "27"), "t.toml").table
    assert (table.name, table.panel) == ("Ada", {"pass": "GPIO17", "undo": "GPIO27"})
    for wrong in ("07:32", '"\\e"', "17"):
        assert refusal(text.replace("UNDO", wrong)).place == "t.toml, line 4"
