"""A test's model, method and environment as named facts, for the window and the report alike."""

from engines.answers.kind import Method
from engines.environment import Environment
from engines.i18n import _
from engines.models.interface import ModelIdentity
from engines.models.sources import MANUAL, kind_name
from engines.options import all_options
from engines.settings import changed_settings
from engines.vision.coordinates import units_in_words

Facts = list[tuple[str, str]]

_STATED_ELSEWHERE = ("template", "system", "max_new_tokens", "temperature", "top_p", "target_language", "coordinates")


def model_facts(model: ModelIdentity) -> Facts:
    source = model.source
    facts = [(_("Model"), f"{source.name} · {kind_name(source)}")]
    if model.files:
        return [
            *facts,
            (_("Model digest"), _("{digest} (files: {count})", digest=model.sha256, count=len(model.files))),
            (_("Declared version"), source.declared_version),
        ]
    return [
        *facts,
        (_("Where it is used"), source.location)
        if source.kind == MANUAL
        else (_("Endpoint"), f"{source.location} · {source.served_name}"),
        (_("Declared version"), source.declared_version or _("Not declared")),
    ]


def data_facts(name: str, sha256: str, *, is_synthetic: bool) -> Facts:
    return [(_("Data set"), _("{name} (synthetic)", name=name) if is_synthetic else name), (_("Data digest"), sha256)]


def draw_line(count: int, pool_size: int, seed: int) -> str:
    if count == pool_size:
        return _("All {count} items", count=count)
    return _("{count} of {pool}, drawn at random with seed {seed}", count=count, pool=pool_size, seed=seed)


def reading_facts(method: Method) -> Facts:
    """What a figure cannot be understood without: how positions were read, and what queries were sought among."""
    facts = []
    convention = method.settings.options.get("coordinates")
    if convention and (method.templates or convention != "pixels"):
        facts.append((_("Coordinates"), str(all_options()["coordinates"].choices[str(convention)])))
    if method.is_encoded:
        facts.append((_("Compared by"), _("The cosine of embeddings")))
    if method.gallery:
        texts = sum(bool(entry.input) for entry in method.gallery)
        line = _(
            "Files {files}, texts {texts}; a hit is a match in the first {count}",
            files=len(method.gallery) - texts,
            texts=texts,
            count=method.settings.option("top_k"),
        )
        if subjects := {entry.reference["name"] for entry in method.gallery if entry.reference}:
            line = _(
                "Samples {count} of subjects {subjects}. A query takes the name of the nearest other than itself",
                count=len(method.gallery),
                subjects=len(subjects),
            )
        facts.append((_("Gallery"), line))
    return facts


def decoding_line(method: Method, model: ModelIdentity) -> str:
    """Empty where no decoding setting reaches the model, as with a system that is operated by hand."""
    if not method.templates or model.source.kind == MANUAL:
        return ""
    settings = method.settings
    sampling = _(
        "Sampled at temperature {temperature:g}, top-p {top_p:g}",
        temperature=settings.temperature,
        top_p=settings.top_p,
    )
    decoding = sampling if settings.temperature else _("Greedy")
    return _("{decoding}; at most {count} new tokens", decoding=decoding, count=settings.max_new_tokens)


def method_facts(method: Method, model: ModelIdentity) -> Facts:
    settings, facts = method.settings, []
    if method.templates:
        units = units_in_words(settings.option("coordinates"), method.input_language)
        prompts = "\n\n".join(dict.fromkeys(method.templates.values())).replace("{units}", units)
        facts = [
            (_("Decoding"), decoding_line(method, model)),
            (_("System prompt"), settings.system),
            (_("Prompt"), prompts.replace("{target_language}", settings.target_language or "{target_language}")),
        ]
    others = [f"{name}={value}" for name, value in changed_settings(settings).items() if name not in _STATED_ELSEWHERE]
    return [*facts, *reading_facts(method), (_("Other settings"), ", ".join(others))]


def environment_line(environment: Environment) -> str:
    hardware = _("{cores} cores, {memory:g} GB", cores=environment.cores, memory=environment.memory_gb)
    software = {"Hengjian": environment.hengjian, "Python": environment.python, **environment.runtime}
    versions = ", ".join(f"{name} {version}" for name, version in software.items())
    return f"{environment.system}; {environment.processor}; {hardware}\n{versions}"
