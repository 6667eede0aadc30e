"""A report's blocks as lines for a terminal. Charts are left out, since their tables say the same."""

from collections.abc import Iterable

from app.cli.session import columns
from engines.reporting.blocks import Block, Facts, Grid, Heading, Text


def block_lines(blocks: Iterable[Block]) -> list[str]:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Heading):
            lines += ["", block.text]
        elif isinstance(block, Text):
            lines.append(block.text)
        elif isinstance(block, Facts | Grid):
            rows = [block.header, *block.rows] if isinstance(block, Grid) else [[*row] for row in block.rows if row[1]]
            lines += [f"  {line}" for line in columns(rows)]
    return lines
