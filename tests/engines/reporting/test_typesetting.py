from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st

from engines.evaluation.result import Figure
from engines.reporting import blocks, tables
from engines.reporting.charts import interval_bars
from engines.reporting.flow import paginate
from engines.reporting.typesetting import BOLD, REGULAR, TEXT_BOTTOM, Style, printable, width_of, wrap
from resources import RESOURCES

WORDS = st.sampled_from(
    ["检测", "报告，", "（依据）", "“引文”。", "标准》；", "GB/T 45288.2，", "95%，", "word ", "f" * 70 + "。"]
)


@given(st.lists(WORDS, min_size=1).map("".join), st.integers(40, 400))
def test_lines_fit_lose_nothing_and_keep_punctuation_in_its_place(text, width):
    lines = wrap(text, Style(), width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    for line in lines:
        assert width_of(line, Style()) <= width + 1e-6
        assert line[0] not in "，。；）”》"
        assert line[-1] not in "（“"


def test_no_character_prints_blank_in_either_weight():
    printed = set(printable("".join(map(chr, range(0x32000))))) - set(" \n")
    assert printable("😀\u200b\x00") == "[U+1F600][U+200B][U+0000]"
    for name in (REGULAR, BOLD):
        with TTFont(RESOURCES / "fonts" / f"{name}.ttf") as font:
            glyphs, outlines = font.getBestCmap(), font["glyf"].glyphs
            assert [each for each in printed if not getattr(outlines[glyphs[ord(each)]], "data", b"")] == []


@given(st.lists(st.integers(1, 150), min_size=1, max_size=12))
def test_a_table_is_cut_without_loss_or_overflow(line_counts):
    rows = [["同", "\n".join(f"{row}.{line}" for line in range(count))] for row, count in enumerate(line_counts)]
    placed = [
        each for page in paginate([tables.grid(blocks.Grid(["a", "b"], rows, [1, 1], grouped=1))]) for each in page
    ]
    assert all(top - table.height >= TEXT_BOTTOM - 1e-6 for table, top in placed)
    assert [line for table, _top in placed for row in table.rows for line in row.cells[1].lines] == "\n".join(
        row[1] for row in rows
    ).split()


def test_a_chart_clamps_nothing():
    ticks = interval_bars(blocks.Bars([("MOTA", Figure(-0.3), ""), ("CER", Figure(1.2, 1.1, 1.4), "")])).ticks
    assert (ticks[0], ticks[-1]) == (-0.5, 1.5)
