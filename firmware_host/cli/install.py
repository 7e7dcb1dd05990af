"""`tableref install`"""

import os
import shlex
from pathlib import Path

import click

from firmware_host.cli.printing import say
from firmware_host.errors import UserError
from firmware_host.setup import install
from firmware_host.setup.install import (
    Step,
    carry_out,
    parts_of_this_program,
    require_playing,
    require_reachable,
    this_program,
)
from firmware_host.table.loading import default_table_path, load_table

root_option = click.option(
    "--root",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=install.SYSTEM,
    metavar="DIR",
    help="Write the files under DIR, such as a mounted card, and run no commands.",
)


@click.command()
@click.option(
    "--table",
    "table_path",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The table file to start from, if none is installed. By default, the built-in full table.",
)
@click.option("--replace", is_flag=True, help="Install --table in any case, and keep a backup.")
@root_option
@click.option("--dry-run", is_flag=True, help="Say what would be done, and do none of it.")
@click.option("--undo", is_flag=True, help="Remove the service. The table file and journal stay.")
def command(table_path: Path | None, replace: bool, root: Path, dry_run: bool, undo: bool) -> None:
    """Set the table up as a service that starts with the Pi.

    Run it with sudo, and again after an upgrade. Only --replace changes an installed table file.
    """
    if replace and (undo or not table_path):
        raise click.UsageError("--replace needs --table FILE, and cannot go with --undo.")
    if root == install.SYSTEM and not dry_run:
        require_a_pi_and_root(undo)
    table_file = root / install.TABLE_FILE
    if undo:
        perform(list(install.uninstall(root, this_program())), dry_run)
        return

    source = table_path or default_table_path()
    load_table(source)
    kept = table_file.exists()
    record = install.forget_given(root) if replace or not kept else []
    perform(
        list(install.install(root, this_program(), source.read_bytes(), replace, record)), dry_run
    )
    if kept and table_path and not replace:
        say(f"{table_path} is not used, because {table_file} is there. To swap, add --replace.")
    if not dry_run:
        conclude(root)


def conclude(root: Path) -> None:
    if root == install.SYSTEM:
        require_playing()
        say("The table is running. Check it with `sudo tableref doctor`.")
    else:
        option = shlex.quote(f"--root={root}")
        say(f"To make the service's user there, run `sudo systemd-sysusers {option}`.")


def require_a_pi_and_root(undo: bool = False) -> None:
    from firmware_host.pi import find_model

    if not undo:
        find_model()
        require_reachable(parts_of_this_program())
    if os.geteuid() != 0:
        raise UserError("/etc", "only root may change it", "Run this again with sudo.")


def perform(steps: list[Step], dry_run: bool = False) -> None:
    for step in steps:
        say(f"would {step}" if dry_run else str(step))
        if not dry_run:
            carry_out(step)
    if not steps:
        say("Nothing is installed.")
