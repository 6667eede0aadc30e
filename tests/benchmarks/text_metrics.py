"""BLEU with its interval against sacreBLEU's, and ROUGE-L against rouge-score's, on 20,000 segments of WMT22.

python -m tests.benchmarks.text_metrics [SEGMENTS]
"""

import gc
import sys
import time

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

from engines.evaluation.summary import figures, value_of
from engines.metrics.metric import all_metrics
from engines.metrics.overlap import overlap_tallies
from tests.support.shared import DATA


class Characters:
    """rouge-score's own tokeniser discards Chinese."""

    def tokenize(self, text):
        return [character for character in text if not character.isspace()]


def corpus(direction, name, count):
    """Repeated to the size. A number makes each segment differ, so that no cache of whole lines helps."""
    lines = (DATA / "wmt22" / direction / f"{name}.{direction[3:]}").read_text("utf-8").removesuffix("\n").split("\n")
    return [f"{number} {lines[number % len(lines)]}" for number in range(count)]


def race(title, ours, theirs):
    values, seconds = [], []
    for work in (ours, theirs):
        gc.collect()  # or one side would pay for sweeping what the other left
        start = time.process_time()
        values.append(work())
        seconds.append(time.process_time() - start)
    print(
        f"{title}: {values[0]:.6f} in {seconds[0]:.2f} s; the peer {values[1]:.6f} in {seconds[1]:.2f} s; "
        f"{seconds[1] / seconds[0]:.1f} times as fast"
    )


def compare(direction, count):
    language, metrics = direction[3:], all_metrics()
    outputs, references = (corpus(direction, name, count) for name in ("hyp.WMT_Winners", "reference"))
    groups = [[reference] for reference in references]
    bleu = BLEU(tokenize="zh" if language == "zh" else "13a")
    rouge = RougeScorer(["rougeL"], tokenizer=Characters() if language == "zh" else None)
    race(
        f"{direction} BLEU, 1,000 resamples",
        lambda: figures([metrics["bleu"]], [overlap_tallies(["bleu"], outputs, groups, language)])["bleu"].value,
        lambda: bleu.corpus_score(outputs, [references], n_bootstrap=1000).score / 100,
    )
    race(
        f"{direction} ROUGE-L",
        lambda: value_of(metrics["rouge_l"], overlap_tallies(["rouge_l"], outputs, groups, language)),
        lambda: sum(rouge.score(*pair)["rougeL"].fmeasure for pair in zip(references, outputs, strict=True)) / count,
    )


if __name__ == "__main__":
    for direction in ("en-zh", "zh-en"):
        compare(direction, int(sys.argv[1]) if sys.argv[1:] else 20_000)
