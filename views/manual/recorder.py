"""Recording what a device says, through the workstation's default microphone."""

import io
import wave

from PySide6.QtCore import QBuffer, Signal
from PySide6.QtWidgets import QPushButton

from engines.i18n import _

RATE, MOST_SECONDS = 48_000, 600


def as_wave(samples: bytes) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(samples)
    return file.getvalue()


class RecordButton(QPushButton):
    recorded = Signal(bytes)  # a WAV file
    failed = Signal(str)

    def __init__(self) -> None:
        super().__init__(_("Record sound"))
        self.setCheckable(True)
        self._buffer = QBuffer(self)
        self._buffer.bytesWritten.connect(self._keep_to_limit)
        self.toggled.connect(lambda is_on: self._start() if is_on else self._stop())

    def _start(self) -> None:
        from PySide6.QtMultimedia import QAudioFormat, QAudioSource, QMediaDevices

        wanted, device = QAudioFormat(), QMediaDevices.defaultAudioInput()
        wanted.setSampleRate(RATE)
        wanted.setChannelCount(1)
        wanted.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        if device.isNull() or not device.isFormatSupported(wanted):
            self.setChecked(False)
            self.failed.emit(_("No microphone that records at 48 kHz was found. Add a sound file instead."))
            return
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly | QBuffer.OpenModeFlag.Truncate)
        self._source = QAudioSource(device, wanted, self)
        self._source.start(self._buffer)
        self.setText(_("Stop"))

    def _keep_to_limit(self) -> None:
        if self._buffer.size() >= 2 * RATE * MOST_SECONDS:
            self.setChecked(False)

    def _stop(self) -> None:
        if not self._buffer.isOpen():
            return
        self._source.stop()
        self._source.deleteLater()
        self._buffer.close()
        self.setText(_("Record sound"))
        if (samples := bytes(self._buffer.data().data())).strip(b"\0"):
            self.recorded.emit(as_wave(samples))
        else:
            self.failed.emit(_("The microphone gave only silence. Nothing was added."))
