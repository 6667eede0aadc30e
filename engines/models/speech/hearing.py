"""What every speech recogniser takes and gives."""

import re

from engines.datasets.audio import Samples, read_audio
from engines.errors import InputError
from engines.i18n import _
from engines.models.interface import Request, Traits

TRAITS = Traits(inputs=("audio", "video"), answers=("transcript",))
_NAMES = {
    "": "auto 自动",
    "zh": "chinese mandarin cmn 中文 汉语 普通话",
    "yue": "cantonese 粤语",
    "en": "english 英文 英语",
    "ja": "japanese 日文 日语",
    "ko": "korean 韩文 韩语",
}


def speech_of(request: Request, rate: int) -> Samples:
    files = request.messages[-1].media
    if len(files) != 1:
        raise InputError(
            _("A speech recogniser takes one file at a time, and this item has {count}.", count=len(files))
        )
    return read_audio(files[0], rate)


def language_of_speech(request: Request) -> str:
    """A code such as zh, or nothing where the model is to tell."""
    stated = request.parameters.get("language", "").strip().casefold()
    return next((code for code, names in _NAMES.items() if stated in names.split()), re.split("[-_]", stated)[0])
