"""What a verification found, one check at a time."""

from collections.abc import Sequence

from msgspec import Struct

from engines.i18n import _

NAMED_AT_MOST = 10


class Finding(Struct, frozen=True):
    check: str  # a stable name, for scripts
    passed: bool | None  # None if it was not checked
    message: str

    @property
    def mark(self) -> str:
        return {True: "✓", False: "×", None: "–"}[self.passed]


def either(check: str, passed: bool, if_passed: str, if_not: str) -> Finding:
    return Finding(check, passed, if_passed if passed else if_not)


def some(values: Sequence[object]) -> str:
    """The first few, for a message."""
    return ", ".join(map(str, values[:NAMED_AT_MOST])) + ", …" * (len(values) > NAMED_AT_MOST)


def all_passed(findings: list[Finding]) -> bool:
    return {finding.passed for finding in findings} - {None} == {True}


def verdict_of(findings: list[Finding]) -> str:
    return _("Verified.") if all_passed(findings) else _("Verification failed.")


def finding_lines(findings: list[Finding]) -> list[str]:
    return [*(f"{finding.mark} {finding.message}" for finding in findings), verdict_of(findings)]
