import base64

import pytest

from engines.errors import InputError
from engines.models.sources import local_source
from tests.support.asking import file_of, request, responses
from tests.support.media_server import b64, png, wav

TEMPLATE = """
inputs = ["text", "image"]
query = { access_token = "{key}" }
body = { question = { text = "Q: {prompt}", pictures = ["{image}"] }, limit = "{max_new_tokens}", size = "{size}" }
reply = { output = "result.items[0].text", error = "code", finish = "result.cut" }
"""


@pytest.fixture
def described(media_server, tmp_path):
    def described(text):
        (tmp_path / "vendor.toml").write_text(f'url = "{media_server.root}/ask"\n{text}')
        return local_source(tmp_path / "vendor.toml")

    return described


def test_an_items_text_stays_a_value_in_the_template(media_server, described, tmp_path, monkeypatch):
    monkeypatch.setenv("HENGJIAN_API_KEY", "sk-very-secret")
    media_server.replies["/ask"] = {"code": 0, "result": {"items": [{"text": "猫"}], "cut": True}}
    (response,) = responses(
        described(TEMPLATE), request('", {key} "', file_of(tmp_path, "image", png())), max_new_tokens=5
    )
    assert (response.output, response.finish) == ("猫", "length")
    ((path, body),) = media_server.seen
    assert base64.b64decode(body["question"].pop("pictures")[0]).startswith(b"\x89PNG")
    assert (path, body) == ("/ask?access_token=sk-very-secret", {"question": {"text": 'Q: ", {key} "'}, "limit": 5})
    assert "Authorization" not in media_server.headers[0]


@pytest.mark.parametrize(
    "reply", [{"code": 17, "result": {"items": [{"text": ""}]}}, {"code": 0, "result": {}}, b"busy"]
)
def test_an_error_in_a_200_reply_is_a_fault(media_server, described, reply):
    media_server.replies["/ask"] = reply
    assert responses(described(TEMPLATE), request("x"))[0].finish == "fault"


def test_a_form_uploads_files_and_media_come_back(media_server, described, tmp_path):
    source = described(
        'inputs = ["audio"]\nencoding = "form"\nbody = { file = "{audio}", to = "en" }\nreply.output = "sound"'
    )
    media_server.replies["/ask"] = {"sound": f"data:audio/wav;base64,{b64(wav())}"}
    assert responses(source, request("", file_of(tmp_path, "audio", wav()), wants="audio"))[0].media[0].content == wav()
    assert (media_server.seen[0][1]["file"][0][:4], media_server.seen[0][1]["to"]) == (b"RIFF", "en")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('body = { q = "{promt}" }', "promt"),
        ('body = { q = "{prompt}" }\nheaders = { X = "{prompt}" }', "cannot be used there"),
        ('body = { q = "{prompt}" }\ninputs = ["text", "image"]', "does not send it"),
    ],
)
def test_a_mistaken_template_is_refused(described, text, cause):
    with pytest.raises(InputError, match=cause):
        responses(described(text), request("x"))
