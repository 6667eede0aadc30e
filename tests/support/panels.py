"""Panels for tests, and sittings played through the cycle on a clock that the test moves."""

import subprocess

from app.commissions.opening import today
from app.rating.packing import export_pack
from app.rating.panels import PanelOrder, create_panel
from app.rating.records import Rater
from app.rating.roster import save_raters
from app.rating.seats import panel_standing
from app.rating.station import open_booth
from app.rating.voting import import_votes
from app.testing.preparing import Order, prepare_test
from app.testing.running import run_test
from engines.i18n import Bilingual
from engines.models.sources import imported_source
from engines.rating.cycle import Cycle
from engines.rating.ledger import Ledger
from engines.rating.packs import Pack, public_key, write_pack
from engines.rating.protocol import Protocol
from engines.rating.rubrics import bundled_rubrics
from engines.rating.stimuli import Part, Trial, stimulus_of
from tests.support.files import write_jsonl

SUMMARY = "45288.2/5.2.2"
MISS, FAULT = "miss", "fault"


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True, capture_output=True)
    return arguments[-1]


def enrol(workspace, genders="ffmmf"):
    names = {"f": "female", "m": "male"}
    raters = [Rater(name=f"Person {n}", gender=names[each], trained=today()) for n, each in enumerate(genders, 1)]
    return save_raters(workspace, raters)


def imported_test(workspace, worker, name, items, *runs, task=SUMMARY):
    """Each run is a list of outputs, one for each item."""
    folder = workspace.folder.parent
    data = write_jsonl(folder / f"{name}-items.jsonl", [{"id": f"i{n}", **item} for n, item in enumerate(items)])
    rows = [
        {"id": f"i{n}", "run": run, "output": text} for run, texts in enumerate(runs, 1) for n, text in enumerate(texts)
    ]
    model = imported_source(write_jsonl(folder / f"{name}-outputs.jsonl", rows), name)
    test = prepare_test(workspace, worker, Order(task=task, data=data, model=model))
    run_test(workspace, worker, test)
    return test


def draw(workspace, worker, tests, examples=None, rubric="", **settings):
    order = PanelOrder(tests=tests, protocol=Protocol(**settings), rubric=rubric, examples=examples, seed=1)
    return create_panel(workspace, worker, order)


def pack_of(tuples, scales=("overall",), lessons=(), **settings):
    """A pack with no workspace behind it. A tuple is a list of parts, or just the output's text."""
    protocol, task = Protocol(**settings), Bilingual("任务", "Task")
    listed = [[Part(role="output", text=each)] if isinstance(each, str) else each for each in tuples]
    lesson_of = dict(enumerate(lessons))
    return Pack(
        issuer=public_key(bytes(32)),
        id="0" * 32,
        panel=1,
        rater="R01",
        rater_name="Person 1",
        language="en",
        protocol=protocol,
        scales=tuple(scale for scale in bundled_rubrics()["general"].scales if scale.id in scales),
        stimuli={str(n): stimulus_of(parts, task, protocol) for n, parts in enumerate(listed)},
        trials=tuple(
            Trial(str(n), scales[:1], 0, lesson_of[n]) if n in lesson_of else Trial(str(n), scales, 1)
            for n in range(len(listed))
        ),
        key=bytes(range(32)),
    )


def save_pack(path, pack, store=None):
    with path.open("wb") as file:
        write_pack(file, pack, store, bytes(32))
    return path


def part_of(role, kind, cleaned):
    facts = {name: getattr(cleaned, name) for name in ("file", "seconds", "frames", "has_sound")}
    return Part(role=role, kind=kind, **facts)


class Driver:
    def __init__(self, pack, store, events=()):
        self.now = 0.0
        self.cycle = Cycle(pack, Ledger(pack.trials, events), store, lambda: self.now)

    def wait(self, seconds):
        end = self.now + seconds
        while self.now < end:
            remaining = self.cycle.remaining
            self.now = min(end, self.now + 0.5, end if remaining is None else self.now + remaining + 1e-9)
            self.cycle.tick()

    def reach(self, *phases):
        cycle = self.cycle
        while cycle.phase not in (*phases, "finished"):
            if cycle.phase == "loading":
                cycle.presented()
            elif cycle.remaining is None:
                cycle.proceed()
            else:
                self.wait(cycle.remaining + 1e-9)
        return cycle.phase != "finished"


def output_of(cycle):
    return " | ".join(part.text for part in cycle.stimulus.parts if part.role == "output")


def sit(path, choose, votes=None):
    """`choose(cycle)` gives a score, None, MISS or FAULT. Returns the file of votes."""
    with open_booth(path) as booth:
        driver = Driver(booth.pack, booth.journal.add, booth.journal.events)
        while votes != 0 and driver.reach("scoring"):
            choice, votes = choose(driver.cycle), votes and votes - 1
            if choice == MISS:
                driver.wait(driver.cycle.remaining + 1e-9)
            elif choice == FAULT:
                driver.cycle.fault("reported")
            else:
                driver.cycle.vote(choice)
    return booth.ballot


def next_pack(workspace, panel):
    standing = panel_standing(workspace, panel)
    sitting = next((each for each in standing.sittings if each.is_open), None)
    return sitting and export_pack(workspace, standing, sitting, workspace.folder.parent / "packs")


def rate_all(workspace, panel, choose):
    while path := next_pack(workspace, panel):
        import_votes(workspace, sit(path, choose))
    return panel_standing(workspace, panel)
