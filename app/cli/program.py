"""The `hengjian` command."""

import argparse
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from app.preferences import preferred_language
from engines.discovery import modules_of
from engines.errors import InputError, explain
from engines.i18n import set_language

if TYPE_CHECKING:
    from app.rating.station import Booth


def run_program(open_window: Callable[[Path | None], int], open_station: Callable[["Booth"], int]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # These may stand anywhere, and the language is needed before the help texts are built.
    anywhere = argparse.ArgumentParser("hengjian", add_help=False, allow_abbrev=False)
    anywhere.add_argument("--json", action="store_true")
    anywhere.add_argument("--language", choices=["zh", "en"])
    anywhere.add_argument("--operator", default="")
    options, arguments = anywhere.parse_known_args()
    set_language(options.language or preferred_language())

    import typer

    from app.cli.session import UNUSABLE_INPUT, session, show, tell

    session.open_window, session.open_station = open_window, open_station
    session.wants_json, session.operator, session.language = options.json, options.operator.strip(), options.language
    program = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in modules_of("app.cli.commands"):
        module.register(program)
    try:
        program(arguments, prog_name="hengjian")
    except (InputError, OSError) as error:
        tell(explain(error))
        if session.wants_json:
            show({"error": explain(error)}, list)
        sys.exit(UNUSABLE_INPUT)
