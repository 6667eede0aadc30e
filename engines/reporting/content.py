"""All that a report says, gathered from the record."""

from datetime import datetime

from msgspec import Struct

from engines.answers.kind import Method
from engines.environment import Environment
from engines.evaluation.result import Result
from engines.i18n import Language
from engines.models.interface import ModelIdentity
from engines.reporting.blocks import Block


class TestSection(Struct, frozen=True, kw_only=True):
    number: int
    model: ModelIdentity
    method: Method
    result: Result
    data_name: str
    data_sha256: str
    pool_size: int
    is_synthetic: bool
    seed: int
    operator: str
    started: datetime
    ended: datetime
    environments: tuple[Environment, ...]


class ReportContent(Struct, frozen=True, kw_only=True):
    number: str
    issued: datetime
    operator: str
    signer: str
    is_sample: bool
    languages: tuple[Language, ...]
    chain_length: int
    chain_head: str
    tests: tuple[TestSection, ...]
    chapters: dict[Language, list[Block]]
