"""`hengjian ratings analyse` on small and large tables, beside the krippendorff package, which gives only alpha.

Usage: python -m tests.benchmarks.rating_analysis
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.command import PROGRAM

PEER = """
import sys, krippendorff, pandas
table = pandas.read_csv(sys.argv[1]).pivot(index="rater", columns="item", values="score")
print(krippendorff.alpha(table.to_numpy(), level_of_measurement="ordinal"))
"""


def timed(command):
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    return time.perf_counter() - start, json.loads(output)


def write_votes(path, raters, items):
    chance = np.random.default_rng(0)
    scores = (chance.uniform(1, 5, items) + chance.normal(0, 0.7, (raters, items))).round().clip(1, 5).astype(int)
    rows = (f"r{rater},i{item},{score}\n" for (rater, item), score in np.ndenumerate(scores))
    path.write_text("rater,item,score\n" + "".join(rows))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for raters, items in ((26, 79), (25, 8000)):
            write_votes(path := Path(scratch) / "votes.csv", raters, items)
            ours, found = timed([*PROGRAM, "ratings", "analyse", path, "--json"])
            theirs, alpha = timed([sys.executable, "-c", PEER, path])
            difference = abs(found["alpha_ordinal"] - alpha)
            print(f"{raters * items} votes: ours {ours:.2f} s; peer {theirs:.2f} s; alpha off by {difference:.0e}")
