"""The end of `tableref setup`: the boot settings, the service, and the code for a phone."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from firmware_host.cli.check import report_on
from firmware_host.cli.conversation import show_changes
from firmware_host.cli.install import conclude, perform
from firmware_host.cli.pair import show_code, tokens_in
from firmware_host.cli.printing import say
from firmware_host.errors import UserError
from firmware_host.pi import PiModel, find_model
from firmware_host.setup import install
from firmware_host.setup.boot import block_for, clashes, with_block
from firmware_host.setup.boot_config import config_path
from firmware_host.setup.install import Folder, Replace, Run, Step, carry_out, this_program
from firmware_host.table import Table, TableFile, load_table
from firmware_host.table.services import Web
from firmware_host.web.addresses import addresses


def finish(
    file: TableFile, text: str, record: Sequence[Step], root: Path, yes: bool, reboot: bool | None
) -> None:
    """Nothing is written until the last question has been answered."""
    table, here = file.table, root == install.SYSTEM
    say()
    report_on(file)
    boot = _boot_steps(table, root, yes)
    if boot and here and reboot is None and not yes:
        reboot = click.confirm("The Pi must restart for that. Restart it at the end?", True)

    say()
    tokens = None
    if table.web.enabled and table.web.needs_pairing and table.web.port:
        # Before the service starts, or it would be making its own at the same moment.
        carry_out(Folder(root / install.STATE_FOLDER))
        tokens = tokens_in(root / install.STATE_FOLDER)
    perform(
        [*boot, *install.install(root, this_program(), text.encode(), replace=True, record=record)]
    )
    conclude(root)
    if boot and here:
        say("The Pi will now restart." if reboot else "To finish, run `sudo reboot`.")
    say()
    if tokens:
        show_code(tokens, "play", _addresses(table.web, root))
    else:
        say("To open the page on a phone, run `sudo tableref setup --network`.")
    if boot and here and reboot:
        carry_out(Run("systemctl reboot"))


def _boot_steps(table: Table, root: Path, yes: bool) -> list[Step]:
    path, block = config_path(root), block_for(table)
    try:
        old = path.read_bytes().decode(errors="surrogateescape")
    except FileNotFoundError:
        if block:
            say(f"{path} is not there. Add these to it:", label="warning: ", colour="yellow")
            show_changes("", block)
        return []
    except OSError as error:
        raise UserError(path, f"it cannot be read ({error.strerror})", "Use sudo.") from None
    before = None
    with suppress(UserError):
        before = load_table(root / install.TABLE_FILE)
    new = with_block(old, table, before, root, _board(root))
    new = new if new != old and _agreed(path, old, new, yes) else old
    warn_of_taken_pins(table, root, new)
    return [] if new == old else [Replace(path, new.encode(errors="surrogateescape"))]


def _agreed(path: Path, old: str, new: str, yes: bool) -> bool:
    say()
    say(f"{path} needs this change. The old file is kept as a backup.")
    show_changes(old, new)
    if yes or click.confirm("Make it?", True):
        return True
    say("It is left as it is. `sudo tableref doctor` says what will not work.")
    return False


def warn_of_taken_pins(table: Table, root: Path, config: str | None = None) -> None:
    """Name each line of config.txt, or of its new text, that takes one of the table's pins."""
    for clash in clashes(table, root, _board(root), config):
        say(clash, label="warning: ", colour="yellow")


def _board(root: Path) -> PiModel | None:
    return find_model() if root == install.SYSTEM else None


def _addresses(web: Web, root: Path) -> list[str]:
    if root == install.SYSTEM:
        return addresses(web, web.port)
    name = "raspberrypi"
    with suppress(OSError):
        name = (root / "etc/hostname").read_text(errors="replace").strip() or name
    return [f"http://{host}:{web.port}/" for host in (*web.names, f"{name}.local")]
