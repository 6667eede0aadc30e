"""The judges' prompts that a workspace uses: the bundled ones, and the lab's versions of them."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from app.commissions.operators import require_role
from app.judging.records import Mode, PromptVersion
from app.record.workspace import Workspace
from engines.errors import InputError
from engines.files import read_structured, write_atomically
from engines.i18n import _
from engines.judging.prompts import Prompt, bundled_prompts, check_prompt


def current_prompts(workspace: Workspace) -> dict[str, Prompt]:
    return bundled_prompts() | {stored.value.id: stored.value.prompt for stored in workspace.all(PromptVersion)}


def prompt_for(workspace: Workspace, mode: Mode) -> Prompt:
    return current_prompts(workspace)["pairwise" if mode == "pairwise" else "score"]


def save_prompts(workspace: Workspace, prompts: dict[str, Prompt]) -> dict[str, Prompt]:
    """Each as the next version, unless nothing has changed. A judging keeps the version that it began with."""
    require_role(workspace, "tester")
    with workspace.change("save judge prompt") as change:
        current = current_prompts(workspace)
        for name, prompt in prompts.items():
            if name not in current:
                raise InputError(_("“{text}” is none of: {known}.", text=name, known=", ".join(current)))
            check_prompt(prompt)
            if replace(prompt, version=current[name].version) != current[name]:
                current[name] = replace(prompt, version=current[name].version + 1)
                change.add(PromptVersion(id=name, prompt=current[name]))
    return current


def import_prompts(workspace: Workspace, path: Path) -> None:
    prompts = read_structured(path, dict[str, Prompt])
    try:
        save_prompts(workspace, prompts)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def export_prompts(workspace: Workspace, path: Path) -> None:
    write_atomically(path, msgspec.toml.encode(current_prompts(workspace)))
