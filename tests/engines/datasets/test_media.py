import base64
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from engines.datasets.items import Media
from engines.datasets.media import check_media, media_kind_of, open_image
from engines.datasets.video import frame_at, read_frames, video_facts
from engines.errors import InputError
from tests.support.graphs import flat_frames, write_video

RED, BLUE, WHITE, BLACK = (255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
# 64 × 32, red on the left and blue on the right, written by ImageMagick. pi-heif cannot write one.
HEIC = (
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaptZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAAA5waXRtAAAA"
    "AAACAAAAEGlkYXQAAAAAAEAAIAAAADhpbG9jAQAAAERAAAIAAQAAAAAAAAHOAAEAAAAAAAAAagACAAEAAAAAAAAAAQAAAAAAAAAIAAAAOGlpbmYA"
    "AAAAAAIAAAAVaW5mZQIAAAEAAQAAaHZjMQAAAAAVaW5mZQIAAAAAAgAAZ3JpZAAAAADVaXBycAAAALNpcGNvAAAAc2h2Y0MBA3AAAAAAAAAAAAAe"
    "8AD8/fj4AAAPAyAAAQAYQAEMAf//A3AAAAMAkAAAAwAAAwAeugJAIQABACdCAQEDcAAAAwCQAAADAAADAB6gIIEFlurkprmwIAAAAwAgAAADACEi"
    "AAEABkQBwXPAiQAAABRpc3BlAAAAAAAAAEAAAABAAAAAFGlzcGUAAAAAAAAAQAAAACAAAAAQcGl4aQAAAAADCAgIAAAAGmlwbWEAAAAAAAAAAgAB"
    "AoECAAICA4QAAAAaaXJlZgAAAAAAAAAOZGltZwACAAEAAQAAAHJtZGF0AAAAZigBrxOA+BDhp//8TSj/+rHPD9PMiYn/+tNSR/ho2//WicPySkWz"
    "rHl9nv8H4h1KpEq3xpK+HfM2sf+d4tvFAhneIy6JZXLEP+zlxMa+qdw77mN6fapRbf83mqG4xuGn3Gx6O58SuA=="
)


def halves():
    image = Image.new("RGB", (64, 32), BLUE)
    image.paste(RED, (0, 0, 32, 32))
    return image


def corners(image):
    """Top left and bottom right."""
    assert image.mode == "RGB"
    return [pytest.approx(image.getpixel(point), abs=6) for point in ((2, 2), (image.width - 3, image.height - 3))]


def opened(path):
    return open_image(str(path), path.name)


def media(*paths):
    return [Media(media_kind_of(path), path.name, str(path)) for path in paths]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize(
    ("orientation", "size", "expected"),
    [(1, (64, 32), [RED, BLUE]), (3, (64, 32), [BLUE, RED]), (6, (32, 64), [RED, BLUE]), (8, (32, 64), [BLUE, RED])],
)
def test_a_turned_photograph_stands_upright(tmp_path, suffix, orientation, size, expected):
    exif, path = Image.Exif(), tmp_path / f"现场 照片（1）.{suffix}"
    exif[0x0112] = orientation
    halves().save(path, exif=exif)
    assert (opened(path).size, corners(opened(path))) == (size, expected)


@pytest.mark.parametrize(
    ("name", "image", "expected"),
    [
        ("grey.jpg", Image.new("L", (8, 8), 90), (90, 90, 90)),
        ("cmyk.jpg", Image.new("CMYK", (8, 8), (0, 255, 255, 0)), RED),
        ("cmyk.tif", Image.new("CMYK", (8, 8), (0, 0, 0, 255)), BLACK),
        ("16.png", Image.new("I;16", (8, 8), 100 * 257), (100, 100, 100)),
        ("16.tif", Image.new("I;16B", (8, 8), 0x6400), (100, 100, 100)),
        ("float.tif", Image.new("F", (8, 8), 0.2), (51, 51, 51)),
        ("clear.png", Image.new("RGBA", (8, 8), (0, 0, 0, 0)), WHITE),
        ("palette.gif", Image.new("RGB", (8, 8), RED).convert("P"), RED),
        ("misnamed.JPG", Image.new("1", (8, 8), 1), WHITE),
    ],
)
def test_every_mode_becomes_the_colour_that_a_person_sees(tmp_path, name, image, expected):
    image.save(tmp_path / name, "PNG" if name.startswith("misnamed") else None)
    assert corners(opened(tmp_path / name)) == [expected] * 2


def test_heic(tmp_path):
    (path := tmp_path / "手机.HEIC").write_bytes(base64.b64decode(HEIC))
    assert (media_kind_of(path), opened(path).size, corners(opened(path))) == ("image", (64, 32), [RED, BLUE])


def claiming_size(path, width, height):
    Image.new("1", (8, 8)).save(path)
    content, header = path.read_bytes(), b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


def test_every_file_that_cannot_be_read_is_named_at_once(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (20, 48, 64, 3), np.uint8)
    Image.fromarray(noise[0]).save(tmp_path / "good.jpg")
    write_video(tmp_path / "good.avi", noise)
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "good.jpg").read_bytes()[:-500])
    (tmp_path / "cut.avi").write_bytes((whole := (tmp_path / "good.avi").read_bytes())[: len(whole) // 2])
    (tmp_path / "cut.heic").write_bytes(base64.b64decode(HEIC)[:-40])
    (tmp_path / "空.png").touch()
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile good.avi\n")
    Image.new("F", (8, 8), 300.5).save(tmp_path / "depth.tif")
    claiming_size(tmp_path / "large.png", 10_000, 10_000)
    claiming_size(tmp_path / "huge.png", 90_000, 90_000)
    with pytest.raises(InputError) as raised:
        check_media(media(*tmp_path.glob("*.*")))
    causes = dict(line.removeprefix(f"{tmp_path}/").split(": ", 1) for line in str(raised.value).splitlines())
    assert set(causes) == {path.name for path in tmp_path.glob("*.*") if path.stem != "good"}
    assert "80 million pixels" in causes["large.png"]
    assert "80 million pixels" in causes["huge.png"]
    assert "of its 0.8 s" in causes["cut.avi"]


def test_a_video_is_read_in_order_or_by_seeking(tmp_path):
    path = str(write_video(tmp_path / "监控 1.mp4", flat_frames((level * 4,) * 3 for level in range(60)), rate=30))
    facts = video_facts(path, "")
    assert (facts.width, facts.height, facts.frames, facts.seconds) == (64, 48, 60, 2)
    frames = [*read_frames(path, "", [0, 17, 17, 59]), frame_at(path, "", 41)]
    levels = [np.mean(frame) for frame in frames]
    offset = levels[1] - 68  # The codec shifts every level alike.
    assert levels[1:] == pytest.approx([68 + offset, 68 + offset, 236 + offset, 164 + offset], abs=1.9)
    assert abs(offset) < 4
    with pytest.raises(InputError, match="frame 61 cannot be decoded"):
        list(read_frames(path, "", [60]))


def test_a_video_from_a_turned_phone_stands_upright(tmp_path):
    stored, turned = write_video(tmp_path / "a.mp4", [np.asarray(halves())] * 3), tmp_path / "b.mp4"
    content = bytearray(stored.read_bytes())
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = struct.pack(">5i", 0, 1 << 16, 0, -1 << 16, 0)  # a quarter turn clockwise
    turned.write_bytes(content)
    frame = frame_at(str(turned), "", 0)
    assert (frame.size, corners(frame), video_facts(str(turned), "").width) == ((32, 64), [RED, BLUE], 32)
