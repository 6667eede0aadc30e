"""The abilities that a plan claims: which items are drawn for them, and how many each has."""

from collections.abc import Sequence

from engines.datasets.coverage import ability_coverage
from engines.datasets.items import Item
from engines.datasets.sampling import draw
from engines.i18n import Bilingual
from engines.standards.catalogue import Task


def _by_ability(task: Task, items: Sequence[Item], claimed: Sequence[str]) -> dict[str, list[Item]]:
    """Keyed by letter, else as the data spells it; "" is untagged. With claims, other abilities are left out."""
    covered = [each for each in ability_coverage(task, items) if each.count]
    is_lettered = any(each.ability for each in covered)
    if len(claimed) == 1 and not is_lettered:
        return {claimed[0]: list(items)}
    keys = {cell: each.ability.letter if each.ability else each.name for each in covered for cell in each.spellings}
    groups: dict[str, list[Item]] = {key: [] for key in (*claimed, *keys.values())}
    for item in items:
        groups[keys[item.ability]].append(item)
    return {letter: groups[letter] for letter in claimed} if claimed and is_lettered else groups


def counts_by_ability(task: Task, items: Sequence[Item], claimed: Sequence[str] = ()) -> dict[str, int]:
    return {key: len(group) for key, group in _by_ability(task, items, claimed).items()}


def draw_for_claims(
    task: Task, items: Sequence[Item], claimed: Sequence[str], size: int | None, seed: int, *, by_ability: bool
) -> list[Item]:
    """`size` items in all, or for each ability, in the data set's order."""
    if not (claimed or by_ability):
        return draw(items, size, seed)
    groups = list(_by_ability(task, items, claimed).values())
    pools = groups if by_ability else [[item for group in groups for item in group]]
    drawn = {item.id for pool in pools for item in draw(pool, size, seed)}
    return [item for item in items if item.id in drawn]


def ability_name(task: Task, key: str) -> Bilingual | str:
    ability = next((ability for ability in task.abilities if ability.letter == key), None)
    return Bilingual(f"{key}) {ability.name.zh}", f"{key}) {ability.name.en}") if ability else key
