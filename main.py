"""Entry point: the command line, or the window."""

from pathlib import Path


def open_window(workspace: Path | None) -> int:
    from views.application import run_window

    return run_window(workspace)


def main() -> None:
    from app.cli.program import run_program

    run_program(open_window)


if __name__ == "__main__":
    main()
