from textwrap import dedent

import pytest

from tests.support import TABLE


@pytest.fixture
def table_file(tmp_path):
    """Writes the tests' table file, with more at its end."""

    def write(more="", segments=None):
        text = TABLE.read_text() + (f"\n[lights]\nsegments = {segments}" if segments else "")
        (path := tmp_path / "table.toml").write_text(f"{text}\n{dedent(more)}")
        return path

    return write
