"""A private X server and sound server, and a station on them that is worked by real key presses."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager

import msgspec
import pytest

from engines.rating.events import Event
from engines.rating.ledger import Ledger
from engines.rating.packs import read_pack
from tests.support.command import ROOT

needs_desktop = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "pulseaudio", "parec", "ffmpeg"))),
    reason="Xvfb, xdotool, PulseAudio or FFmpeg is not installed",
)

# The program, slower to call a stall, so that a busy test machine decides nothing.
PATIENT = [
    sys.executable,
    "-c",
    "import main, engines.rating.cycle as cycle, views.station.stage as stage;"
    "cycle.STALL_SECONDS = stage.LATE_FRAME_SECONDS = stage.OVERRUN_SECONDS = 20; main.main()",
]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


@contextmanager
def running(command, **options):
    with subprocess.Popen([*map(str, command)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def screen(size="1366x768"):
    """Yields the environment for programs on it. They find no sound server."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", f"{size}x24"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        display = f":{server.stdout.readline().strip()}"
        yield {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "PULSE_SERVER": "unix:/nonexistent"}


@contextmanager
def sound_server(rate=48_000):
    """Yields the environment for programs that play into its null sink, `ear`."""
    with tempfile.TemporaryDirectory(prefix="pulse") as folder:  # A socket's path must be short.
        socket = f"{folder}/socket"
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        command += ["-L", f"module-null-sink sink_name=ear rate={rate} norewinds=1"]
        command += ["-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1"]
        own = {"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder}
        with running(command, env=own, stderr=subprocess.DEVNULL):
            until(lambda: os.path.exists(socket))  # noqa: PTH110
            yield {"PULSE_SERVER": f"unix:{socket}", "PULSE_COOKIE": f"{folder}/cookie"}


@contextmanager
def recording(environment, path, rate=48_000):
    """Stereo 16-bit samples of whatever is played."""
    command = ["parec", "-d", "ear.monitor", "--format=s16le", f"--rate={rate}", "--channels=2", "--latency-msec=20"]
    with path.open("wb") as file, running(command, env=os.environ | environment, stdout=file):
        until(lambda: path.stat().st_size)
        yield


class Station(ExitStack):
    """`hengjian station` in a process of its own. What it is doing is read from its log."""

    def __init__(self, environment, path, command=None):
        super().__init__()
        self.environment, self.pack = os.environ | environment, read_pack(path)
        self.log = path.with_name(f"{path.stem}-{self.pack.id[:8]}.hjlog")
        self.ballot = self.log.with_suffix(".hjvotes")
        command = command or [*PATIENT, "station", path]
        self.process = self.enter_context(running(command, env=self.environment, stdout=subprocess.DEVNULL, cwd=ROOT))
        self.xdotool("search", "--sync", "--onlyvisible", "--name", "Hengjian", "windowfocus", "--sync")

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *arguments], env=self.environment, check=True, capture_output=True, timeout=60)

    def press(self, *keys):
        self.xdotool("key", "--delay", "2", *map(str, keys))

    def events(self, *kinds):
        lines = self.log.read_bytes().split(b"\n")[:-1] if self.log.exists() else []
        events = [json.loads(line.partition(b" ")[2]) for line in lines]
        return [event for event in events if not kinds or event["event"] in kinds]

    def press_until(self, key, *kinds):
        """Returns the next event of these kinds."""
        before = len(self.events(*kinds))

        def pressed():
            assert self.process.poll() is None
            self.press(key)
            time.sleep(0.03)
            return self.events(*kinds)[before:]

        return until(pressed)[0]

    def answer(self, subject):
        from views.station.checks import answer_for

        return answer_for(self.pack, subject, len(self.events("checked")))

    def pass_checks(self):
        self.press_until("space", "opened")
        before = len(self.events("checked"))
        self.press(*self.answer("screen"))
        until(lambda: len(self.events("checked")) > before)
        if self.pack.has_sound:
            self.press_until(self.answer("sound"), "checked")
        assert all(event["passed"] for event in self.events("checked")[before:])

    def ledger(self):
        events = msgspec.convert(self.events(), list[Event])
        return Ledger(self.pack.trials, events)

    def rate(self, key_for, stop=lambda ledger: False):
        """`key_for(ledger, trial)` gives the key to press, or a space to let the time run out."""
        while (ledger := self.ledger()).due() and not stop(ledger):
            assert self.process.poll() is None
            events = [each for each in self.events("timed", "vote", "missed", "fault") if each.get("phase") != "blank"]
            last = events[-1] if events else {}
            is_asking = last.get("phase") in ("showing", "saved") and last["trial"] == ledger.due()[0]
            self.press(key_for(ledger, last["trial"]) if is_asking else "space")
            time.sleep(0.02)

    def finish(self, feedback=""):
        until(self.ballot.exists)
        time.sleep(0.3)
        if feedback:
            self.xdotool("type", feedback)
        self.press_until("ctrl+Return", "feedback")
        self.leave()

    def leave(self):
        self.press("ctrl+shift+q")
        assert self.process.wait(30) == 0
