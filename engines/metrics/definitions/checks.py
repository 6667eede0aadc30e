"""What can be checked by machine in generated code and documents."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import comb
from typing import Any

import numpy as np

from engines.i18n import N_
from engines.metrics.metric import Array, Metric, Sums, mean_of

_CODE = "GB/T 45288.2 5.2.7; Chen et al. 2021"
_DOCUMENTS = "GB/T 45288.2 5.2.8"


def _share_passed(sums: Sums) -> Array:
    """Unknown, and not lower, if any program could not be run."""
    return np.where(sums["not_run"] > 0, np.nan, mean_of("passed")(sums))


def _chance_of_a_pass(tries: int, runs: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The unbiased estimate 1 − C(n − c, k) / C(n, k), where an item's n runs are its samples and c of them pass."""
    if len(runs) < tries or not all("passed" in run for run in runs):
        return {}
    failures = sum(not run["passed"] for run in runs)
    chance = 1 - comb(failures, tries) / comb(len(runs), tries)
    return {"passed": chance, "not_run": sum(run.get("not_run", 0) for run in runs)}


def _pass_at(tries: int, name: str) -> Metric:
    return Metric(
        id=f"pass_at_{tries}",
        name=name,
        clause=_CODE,
        needs="passed",
        formula=_share_passed,
        across_runs=partial(_chance_of_a_pass, tries),
    )


def _share(tally: str, name: str) -> Metric:
    return Metric(id=tally, name=name, clause=_DOCUMENTS, needs=tally, formula=mean_of(tally), interval="wilson")


METRICS = (
    Metric(
        id="pass_at_1",
        name=N_("pass@1"),
        clause=_CODE,
        needs="passed",
        formula=_share_passed,
        interval="wilson",
        caution=N_("Programs that could not be run, so that pass@k is unknown: {not_run}."),
    ),
    _pass_at(3, N_("pass@3")),
    _pass_at(5, N_("pass@5")),
    _pass_at(10, N_("pass@10")),
    _pass_at(100, N_("pass@100")),
    _share("syntax_valid", N_("Valid syntax")),
    _share("schema_valid", N_("Meets the schema")),
    _share("content_match", N_("Equals the expected content")),
)
