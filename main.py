"""Entry point: the command line, the window or a rater's station."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from app.rating.station import Booth


def open_window(workspace: Path | None) -> int:
    from views.application import run_window

    return run_window(workspace)


def open_station(booth: "Booth") -> int:
    from views.station.launch import run_station

    return run_station(booth)


def main() -> None:
    from app.cli.program import run_program

    run_program(open_window, open_station)


if __name__ == "__main__":
    main()
