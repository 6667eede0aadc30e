import base64
import io
import json
import socket
import ssl
import subprocess
import time

import pytest
import soundfile
from aiohttp import web
from msgspec.structs import replace
from PIL import Image

from engines.errors import InputError
from engines.models.served.probing import probe
from tests.support.asking import file_of, request, responses
from tests.support.chat_server import http_error
from tests.support.media_server import MP4, MediaServer, b64, png, wav


@pytest.fixture
def clip(tmp_path):
    """Two seconds with sound, and a label in its metadata."""
    sources = ["-f", "lavfi", "-i", "testsrc=s=64x48:r=10:d=2", "-f", "lavfi", "-i", "sine=d=2"]
    subprocess.run(
        [
            "ffmpeg",
            "-v",
            "error",
            *sources,
            "-metadata",
            "title=SECRET",
            "-c:v",
            "mpeg4",
            "-c:a",
            "aac",
            tmp_path / "a.mkv",
        ],
        check=True,
    )
    return file_of(tmp_path, "video", (tmp_path / "a.mkv").read_bytes())


def parts_sent(server):
    return server.requests[-1]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("rate", "channels", "form"), [(8000, 1, "WAV"), (44100, 2, "FLAC"), (48000, 2, "OGG"), (44100, 1, "MP3")]
)
def test_any_sound_is_transcribed_as_16_khz_mono(media_server, tmp_path, rate, channels, form):
    sound = file_of(tmp_path, "audio", wav(rate, 1, channels, form))
    assert responses(media_server.source, request("", sound, wants="transcript", language="zh"))[0].output == "你好"
    fields = media_server.seen[0][1]
    sent = soundfile.info(io.BytesIO(fields["file"][0]))
    assert (sent.samplerate, sent.channels, sent.duration, fields["language"]) == (
        16000,
        1,
        pytest.approx(1, abs=0.06),
        "zh",
    )


def test_a_video_goes_as_frames_or_as_a_file_and_its_sound_track_goes_too(server, clip):
    server.reply = lambda _parts: "fine"
    asked = request("What?", clip, replace(clip, kind="audio"))
    responses(replace(server.source, options={"frames": "3"}), asked)
    assert [part["type"] for part in parts_sent(server)] == [*["image_url"] * 3, "input_audio", "text"]
    assert soundfile.info(io.BytesIO(base64.b64decode(parts_sent(server)[3]["input_audio"]["data"]))).duration > 1.9
    responses(replace(server.source, options={"video": "file"}), asked)
    sent = base64.b64decode(parts_sent(server)[0]["video_url"]["url"].removeprefix("data:video/mp4;base64,"))
    assert sent[4:8] == b"ftyp"
    assert b"SECRET" not in sent
    assert "the-label" not in json.dumps(server.requests)


def test_speech_images_and_video_come_back_as_files(media_server):
    asked = [
        request("你好", wants="audio", voice="v1"),
        request("猫", wants="image", size="512×512", negative_prompt="狗"),
        request("海", wants="video", seconds="4"),
    ]
    made = [response.media[0] for response in responses(media_server.source, *asked, concurrency=1)]
    assert [(file.kind, file.content) for file in made] == [("audio", wav()), ("image", png()), ("video", MP4)]
    sent = [fields for _path, fields in media_server.seen]
    assert (sent[0]["voice"], sent[1]["size"], sent[1]["negative_prompt"], sent[2]["seconds"]) == (
        "v1",
        "512x512",
        "狗",
        "4",
    )


def test_an_edit_sends_the_picture_its_reference_and_a_transparent_mask(media_server, tmp_path):
    mask, file = Image.new("L", (8, 6)), io.BytesIO()
    mask.putpixel((1, 1), 255)
    mask.save(file, "PNG")
    files = [
        file_of(tmp_path, "image", content, purpose)
        for content, purpose in ((png(), ""), (file.getvalue(), "mask"), (png("green"), "reference"))
    ]
    assert responses(media_server.source, request("改", *files, wants="image"))[0].media[0].content == png("blue")
    fields = media_server.seen[0][1]
    alpha = Image.open(io.BytesIO(fields["mask"][0])).getchannel("A")
    assert (len(fields["image[]"]), alpha.getpixel((1, 1)), alpha.getpixel((0, 0))) == (2, 0, 255)


def test_speech_is_translated_in_chat(media_server, tmp_path):
    message = {"content": None, "audio": {"id": "a", "data": b64(wav()), "transcript": "Hello"}}
    media_server.replies["/v1/chat/completions"] = {"choices": [{"message": message, "finish_reason": "stop"}]}
    (response,) = responses(
        media_server.source, request("To English", file_of(tmp_path, "audio", wav()), wants="audio")
    )
    assert (response.output, response.media[0].content) == ("Hello", wav())
    assert media_server.seen[0][1]["modalities"] == ["text", "audio"]


def test_sound_in_a_second_choice_is_kept(media_server, tmp_path):
    messages = [{"content": "Hello"}, {"audio": {"id": "a", "data": b64(wav()), "transcript": ""}}]
    choices = [{"message": message, "finish_reason": "stop"} for message in messages]
    media_server.replies["/v1/chat/completions"] = {"choices": choices}
    (response,) = responses(media_server.source, request("Say", file_of(tmp_path, "audio", wav()), wants="audio"))
    assert (response.output, response.media[0].content) == ("Hello", wav())


def test_a_server_that_refuses_response_format_is_asked_once_with_it(media_server):
    def draw(_request, fields):
        if "response_format" in fields:
            return web.json_response(
                {"error": {"message": "Unknown parameter", "param": "response_format"}}, status=400
            )
        return {"data": [{"b64_json": b64(png())}]}

    media_server.replies["/v1/images/generations"] = draw
    made = responses(media_server.source, *[request("猫", wants="image")] * 2, concurrency=1)
    assert ([response.media[0].content for response in made], len(media_server.seen)) == ([png()] * 2, 3)


@pytest.mark.parametrize(("accepted", "finish", "calls"), [("audio_url", "stop", 3), ("neither", "fault", 4)])
def test_sound_goes_as_a_url_to_a_server_that_asks_for_that(media_server, tmp_path, accepted, finish, calls):
    def hear(_request, fields):
        if fields["messages"][0]["content"][0]["type"] != accepted:
            return web.json_response({"message": "Input should be 'audio_url'"}, status=400)
        return {"choices": [{"message": {"content": "A bell"}, "finish_reason": "stop"}]}

    media_server.replies["/v1/chat/completions"] = hear
    heard = responses(media_server.source, *[request("What?", file_of(tmp_path, "audio", wav()))] * 2, concurrency=1)
    assert ([response.finish for response in heard], len(media_server.seen)) == ([finish] * 2, calls)


def test_text_and_each_medium_get_a_vector(media_server, tmp_path):
    pair = [file_of(tmp_path, "image", png()) for _picture in "ab"]
    found = responses(
        media_server.source, request("猫", wants="embedding"), request("", *pair, wants="embedding"), concurrency=1
    )
    assert [json.loads(response.output)["embeddings"] for response in found] == [[[1, 1]], [[2, 1], [3, 1]]]


@pytest.mark.parametrize(
    ("wants", "path", "reply", "finish"),
    [
        ("audio", "/v1/audio/speech", b"<html>Log in</html>", "fault"),
        ("image", "/v1/images/generations", {"data": [{"url": "http://127.0.0.1:1/a.png"}]}, "fault"),
        ("image", "/v1/images/generations", {"data": []}, "stop"),
        (
            "image",
            "/v1/images/generations",
            lambda *_request: web.Response(status=400, text="moderation_blocked"),
            "refused",
        ),
        ("video", "/v1/videos", {"id": "j", "status": "failed", "error": {"message": "out of memory"}}, "fault"),
        ("embedding", "/v1/embeddings", {"data": []}, "fault"),
    ],
)
def test_what_is_not_the_models_work_never_becomes_its_output(media_server, wants, path, reply, finish):
    media_server.replies[path] = reply
    (response,) = responses(media_server.source, request("x", wants=wants))
    assert (response.finish, response.media, len(media_server.seen)) == (finish, (), 1)


def test_a_rate_limit_spaces_the_requests(server):
    started = time.monotonic()
    responses(replace(server.source, options={"requests_per_minute": "600"}), *[request("x")] * 5)
    assert time.monotonic() - started >= 0.4


def test_a_labs_own_authority_is_trusted_only_when_it_is_given(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "lab.pem"
    new = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-subj", "/CN=lab"]
    subprocess.run(
        ["openssl", "req", *new, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    with MediaServer(tls) as secure:
        with pytest.raises(InputError, match="is not trusted"):
            responses(secure.source, request("x", wants="audio"))
        assert responses(replace(secure.source, options={"authority": str(certificate)}), request("x", wants="audio"))[
            0
        ].media


def test_a_probe_names_the_step_that_fails(server):
    def outcome(source):
        last = probe(source)[-1]
        return last.passed, last.message

    assert outcome(server.source)[0]
    assert outcome(replace(server.source, served_name="typo")) == (
        False,
        f"{server.url} serves these models: scripted. Name the one to test.",
    )
    server.script(http_error(401))
    assert "refuses the key" in outcome(server.source)[1]
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert (
            "nothing listens"
            in outcome(replace(server.source, location=f"http://127.0.0.1:{unused.getsockname()[1]}/v1"))[1]
        )


def test_structured_output_is_asked_for_until_the_server_refuses_it(server):
    server.script("{}", http_error(400, "response_format is unavailable"), "plain")
    found = responses(server.source, *[request("x", json_schema='{"type": "object"}')] * 3, concurrency=1)
    assert [response.output for response in found] == ["{}", "plain", "plain"]
    assert ["response_format" in body for body in server.requests] == [True, True, False, False]
