"""What a verification found, one check at a time."""

from msgspec import Struct

from engines.i18n import _


class Finding(Struct, frozen=True):
    check: str  # a stable name, for scripts
    passed: bool
    message: str


def all_passed(findings: list[Finding]) -> bool:
    return bool(findings) and all(finding.passed for finding in findings)


def finding_lines(findings: list[Finding]) -> list[str]:
    verdict = _("Verified.") if all_passed(findings) else _("Verification failed.")
    return [*(f"{'✓' if finding.passed else '×'} {finding.message}" for finding in findings), verdict]
