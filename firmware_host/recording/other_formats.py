"""Recognises the files that people give in place of a VCD, and says how to convert each."""

import re
from typing import NamedTuple


class OtherFormat(NamedTuple):
    kind: str
    cure: str


_ARCHIVES = {
    b"PK\x03\x04": OtherFormat(
        "a zip archive, such as a sigrok session",
        "Convert it: sigrok-cli -i FILE.sr -O vcd -o FILE.vcd",
    ),
    b"\x1f\x8b": OtherFormat("compressed with gzip", "Unpack it with gunzip."),
}
_SAMPLES = re.compile(r'^(?:"?[-+0-9.eE]+"? ?([,;\t]) ?)?"?[01]"?(?: ?([,;\t]) ?"?[01]"?)*,? *$')
_LINES_OF_PREAMBLE = 50
# sigrok-cli spaces a CSV's rows evenly, whatever their times say.
_CHANGES_TO_VCD = (
    """awk -F'{separator}' 'NR=={names}{{print "$timescale 1 us $end"; for(i=2;i<=NF;i++) """
    """print "$var wire 1 c" i, $i, "$end"; print "$enddefinitions $end"}} """
    """NR=={first}{{t=$1}} NR>={first}&&NF>1{{printf "#%.0f\\n", ($1-t)*1e6; """
    """for(i=2;i<=NF;i++) print $i+0 "c" i}}' FILE.csv > FILE.vcd"""
)


def archive(start: bytes) -> OtherFormat | None:
    return next((found for magic, found in _ARCHIVES.items() if start.startswith(magic)), None)


def csv(start: str) -> OtherFormat | None:
    """What to do with text that starts like this, if it is a logic analyser's table of levels."""
    lines = start.split("\n", _LINES_OF_PREAMBLE)[:_LINES_OF_PREAMBLE]
    rows = ((number, row) for number, line in enumerate(lines, 1) if (row := _SAMPLES.match(line)))
    first, row = next(rows, (0, None))
    if not row:
        return None
    names = lines[first - 2].lower() if first > 1 else ""
    separator = row[1] or row[2] or ","
    if re.match(r"time ?[\[(]s[\])]", names.lstrip('"')):
        shown = separator.replace("\t", r"\t")
        command = _CHANGES_TO_VCD.format(separator=shown, names=first - 1, first=first)
        cure = f"sigrok-cli would lose its times, so convert it to VCD with: {command}"
    else:
        # sigrok calls every column `logic`, unless it is asked for the channels' names.
        named = names and "logic" + separator not in names and not names.startswith(";")
        options = f"start_line={first - 1}" if named else f"header=false:start_line={first}"
        if "time" in names.partition(separator)[0] or not re.match('"?[01]"?(?![0-9.])', row[0]):
            options += ":column_formats=-,*l"
        if separator != ",":
            options += ":comment_leader=#:column_separator=" + separator.replace("\t", r"\t")
        command = f"sigrok-cli -I 'csv:samplerate=HZ:{options}' -i FILE.csv -O vcd -o FILE.vcd"
        cure = f"If each row is one sample, convert it, with the samples a second as HZ: {command}"
    return OtherFormat("a logic analyser's CSV", cure)
