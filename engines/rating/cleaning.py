"""Media made fit for blind playback: stripped of metadata, known to decode, and unchanged to the eye and ear."""

import io
import re
import subprocess
import tempfile
from pathlib import Path

import msgspec
from msgspec import Struct

from engines.datasets.items import Media
from engines.datasets.media import open_image
from engines.errors import InputError
from engines.evidence import EvidenceStore
from engines.i18n import _

PEAK_CEILING_DB = -1.0
MAX_CLIP_SECONDS = 1800
_SILENCE_LUFS = -70

# A file named .mp4 can be a playlist, which FFmpeg would follow to other files or to the network.
_OPEN = ("-protocol_whitelist", "file", "-format_whitelist", "mov,matroska,avi,wav,flac,ogg,mp3", "-i")
_BARE = ("-map_metadata", "-1", "-map_chapters", "-1", "-fflags", "+bitexact", "-flags", "+bitexact")
_BOTH_EARS = "aformat=sample_fmts=s32:channel_layouts=stereo"
# What the player decodes as it is, with the filter that drops the encoder's own notes. Qt shows no AV1 frames.
_PLAYED_AS_IS = {
    "h264": ("-bsf:v", "filter_units=remove_types=6"),
    "hevc": ("-bsf:v", "filter_units=remove_types=39|40"),
    "vp9": (),
}
_PLAYED_PIXELS = ("yuv420p", "yuv420p10le")


class Cleaned(Struct, frozen=True, omit_defaults=True):
    file: str
    seconds: float = 0
    frames: int = 0
    has_sound: bool = False
    loudness: float | None = None  # LUFS, before the gain
    gain: float = 0  # dB
    was_converted: bool = False  # losslessly, from a codec that the player lacks


class _Stream(Struct):
    codec_type: str = ""
    codec_name: str = ""
    pix_fmt: str = ""
    color_transfer: str = ""
    nb_read_frames: int = 0


class _Format(Struct):
    duration: float = 0


class _Probe(Struct):
    streams: list[_Stream]
    format: _Format

    def first(self, kind: str) -> _Stream | None:
        return next((stream for stream in self.streams if stream.codec_type == kind), None)


def run_ffmpeg(*arguments: str, program: str = "ffmpeg", level: str = "error") -> subprocess.CompletedProcess[str]:
    """Raises ValueError with FFmpeg's own last word, also for damage that it would play through."""
    try:
        done = subprocess.run(
            [program, "-hide_banner", "-v", level, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError:
        raise InputError(_("Sound and video need the program {name}, which is not installed.", name=program)) from None
    if done.returncode or (level == "error" and done.stderr):
        raise ValueError(done.stderr.strip().rpartition("\n")[2].rpartition(": ")[2].rpartition("] ")[2])
    return done


def _probe(path: str, *options: str) -> _Probe:
    shown = run_ffmpeg("-of", "json", "-show_streams", "-show_format", *options, *_OPEN, path, program="ffprobe")
    return msgspec.json.decode(shown.stdout, type=_Probe, strict=False)


def _loudness_and_gain(path: str, target: float) -> tuple[float | None, float]:
    """ITU-R BS.1770 loudness, and the one gain that brings it to the target, or as near as the peak allows."""
    meter = f"{_BOTH_EARS},apad=whole_dur=0.5,ebur128=peak=true:framelog=verbose"
    log = run_ffmpeg(*_OPEN, path, "-map", "0:a:0", "-af", meter, "-f", "null", "-", level="info").stderr
    loudness, peak = (float(re.findall(rf"\n +{name}: +(\S+)", log)[-1]) for name in ("I", "Peak"))
    if loudness <= _SILENCE_LUFS:
        return None, 0
    return loudness, round(min(target - loudness, PEAK_CEILING_DB - peak), 1)


def _picture_options(picture: _Stream | None) -> tuple[bool, tuple[str, ...]]:
    """Whether the picture must be converted, and FFmpeg's options for it."""
    if not picture:
        raise ValueError(_("it has no picture"))
    if picture.color_transfer in ("smpte2084", "arib-std-b67"):
        raise ValueError(_("the station cannot show HDR"))
    is_plain = picture.pix_fmt in _PLAYED_PIXELS
    if is_plain and picture.codec_name in _PLAYED_AS_IS:
        return False, ("-c:v", "copy", *_PLAYED_AS_IS[picture.codec_name], "-f", "mp4")
    pixels = picture.pix_fmt if is_plain else "bgr0"
    return True, ("-c:v", "ffv1", "-level", "3", "-pix_fmt", pixels, "-vsync", "passthrough", "-f", "matroska")


def _clean_clip(media: Media, store: EvidenceStore, target: float | None) -> Cleaned:
    source = _probe(media.path)
    if source.format.duration > MAX_CLIP_SECONDS:
        raise ValueError(_("over the limit of {limit} minutes", limit=MAX_CLIP_SECONDS // 60))
    has_sound = bool(source.first("audio"))
    loudness, gain = _loudness_and_gain(media.path, target) if has_sound and target is not None else (None, 0.0)
    sound = ("-map", "0:a:0", "-af", f"{_BOTH_EARS},volume={gain}dB:precision=double") if has_sound else ()
    was_converted = False
    options: tuple[str, ...] = ("-c:a", "flac", "-f", "flac")
    if media.kind == "video":
        was_converted, picture = _picture_options(source.first("video"))
        options = ("-map", "0:V:0", "-c:a", "alac", *picture)
    elif not has_sound:
        raise ValueError(_("it has no sound"))
    with tempfile.TemporaryDirectory(dir=store.folder) as scratch:
        path = Path(scratch) / "clip"
        run_ffmpeg(*_OPEN, media.path, *options, *sound, *_BARE, str(path))
        cleaned = _probe(str(path), "-count_frames")  # decodes every frame
        frames = stream.nb_read_frames if (stream := cleaned.first("video")) else 0
        if not cleaned.format.duration or (media.kind == "video" and not frames):
            raise ValueError(_("nothing in it can be decoded"))
        file = store.put(path.read_bytes())
    return Cleaned(file, cleaned.format.duration, frames, has_sound, loudness, gain, was_converted)


def _clean_image(media: Media, store: EvidenceStore) -> Cleaned:
    """Every image becomes a PNG of bare pixels, since even a file's format can tell two models apart."""
    image, content = open_image(media.path, media.name), io.BytesIO()
    image.info.clear()
    image.save(content, "PNG", compress_level=1)
    return Cleaned(store.put(content.getvalue()))


def clean(media: Media, store: EvidenceStore, loudness: float | None = None) -> Cleaned:
    if media.kind == "image":
        return _clean_image(media, store)
    store.folder.mkdir(parents=True, exist_ok=True)
    try:
        return _clean_clip(media, store, loudness)
    except ValueError as error:
        raise InputError(_("{path}: the clip cannot be played ({cause}).", path=media.name, cause=error)) from None
