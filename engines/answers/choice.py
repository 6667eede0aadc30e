"""One option out of several."""

from collections.abc import Sequence

from engines.answers.kind import AMBIGUOUS, NO_ANSWER, Kind, Method, Reply, Unread, verdicts
from engines.answers.options import has_options, key_of, named_options
from engines.answers.text import stated
from engines.datasets.items import DataSet, Item, as_text
from engines.errors import InputError
from engines.i18n import _
from engines.standards.deviations import Deviation


def read(reply: Reply, item: Item, method: Method) -> str | Unread:
    letters = named_options(reply, item)[0]
    return min(letters) if len(letters) == 1 else AMBIGUOUS if letters else NO_ANSWER


def prepare(method: Method, dataset: DataSet, items: Sequence[Item]) -> tuple[Method, list[Deviation]]:
    for item in items:
        if len(key_of(item)) != 1:
            message = _(
                "{where}: the answer “{answer}” is not the letter or the text of an option ({letters}).",
                where=dataset.locate(item),
                answer=as_text(item.reference)[:60],
                letters=", ".join(item.options),
            )
            raise InputError(message)
    return method, []


KIND = Kind(
    fits=has_options,
    prepare=prepare,
    read=read,
    compare=verdicts(lambda answer, item, method: {answer} == key_of(item)),
    ideal_reply=lambda item, method: stated("".join(key_of(item)), method),
)
