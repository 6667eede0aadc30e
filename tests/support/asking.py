from engines.datasets.items import Media
from engines.models import sources
from engines.models.interface import Message, Request
from engines.settings import Settings


def file_of(folder, kind, content, purpose=""):
    """As in an evidence store: with no suffix."""
    path = folder / f"file-{len(list(folder.iterdir()))}"
    path.write_bytes(content)
    return Media(kind, "the-label-is-cat", str(path), purpose=purpose)


def request(text="", *media, wants="text", **parameters):
    return Request((Message("user", text, media),), wants=wants, parameters=parameters)


def responses(source, *requests, **settings):
    model = sources.driver_of(source).open_model(source)
    found = dict(pair for step in model.respond(requests, Settings(**{"retries": 0, **settings})) for pair in step)
    return [found[position] for position in range(len(requests))]
