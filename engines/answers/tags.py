"""The further columns that some kinds read, such as a schema or a program's tests."""

from engines.datasets.columns import plain_name
from engines.datasets.items import Item


def tag_of(item: Item, *names: str) -> str:
    """The first of these columns that the item fills, however its name is spelled."""
    tags = {plain_name(name): value for name, value in item.tags.items()}
    return next((tags[name].strip() for name in names if tags.get(name, "").strip()), "")
