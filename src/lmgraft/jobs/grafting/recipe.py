"""Every number of a transfer. `planning.py` has the rules that give them, and a user's file can override any."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, Literal

from lmgraft.errors import InputError
from lmgraft.files.structured import read_structured
from lmgraft.options import alternatives, choices, option

Mode = Literal["keep", "extend", "replace"]
BackboneMode = Literal["frozen", "lora", "full"]
# The corpus; the user's conversations and kept text; their sentence pairs, to translate and to match; what the model
# makes once it can translate; and the base model's own text and replies.
Kind = Literal[
    "corpus", "chat", "kept", "translation", "parallel", "back_translation", "instructions", "replay", "replies"
]
LAST_STAGE = 1 / 3  # of a run: most instructions and all synthetic text come then, and the noise fades
_RATES = "learning_rate", "embedding_rate", "head_rate", "bias_rate", "translation_rate", "head_translation_rate"
_ELSEWHERE = {name: f"Give it as --{name.replace('_', '-')}." for name in ("minutes", "seed", "device", "precision")}
_ELSEWHERE |= {f"{name}_share": f"Give it as --{name}-share, or in the mixture." for name in ("replay", "keep", "chat")}
_ELSEWHERE["core"] = 'Did you mean "backbone"?'

_part = partial(option, MISSING)
_count, _size = partial(_part, least=0), partial(_part, least=1)
_share = partial(_part, least=0, most=1)


@dataclass(frozen=True, kw_only=True)
class Part:
    kind: Kind = _part("Of text.")
    share: float = _share("Of the sequences.")
    repeats: float = _count("Times that each of its tokens is read.")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    tokens: int = _count("That are trained on.")
    steps: int = _count("Of the optimiser.")
    epochs: float | None = _part("After which training ends, unless steps or tokens were given.", above=0)
    context: int = _part("Tokens in a sequence.", least=2)
    batch_size: int = _size("Sequences in a step.")
    gradient_accumulation: int = _size("Micro-batches in a step, for each process.")
    gradient_checkpointing: bool = _part("Whether each layer is computed twice.")
    mixture: list[Part] = _part("The first kind gets the sequences that the others leave.")
    corpus_bytes: int = _size("That are tokenised.")
    validation_tokens: int = _part("In the base model's vocabulary.", least=100)
    validations: int = _size("After the first. The best one's weights are saved.")
    choosing_pairs: int = _count("Held out, on which the best way to translate is chosen.")
    long_context: int = _count("Tokens, whose use is measured before and after; 0 for none.")

    vocabulary: Mode = _part("The base model's, with new tokens added, or a new one.")
    reason: str = _part("For that choice.")
    vocabulary_size: int | None = _size("Tokens that are added, or all of a new vocabulary.")
    trained_embeddings: int = _size("Tokens, at most, with an update of their own; rarer ones share one.")
    distillation_tokens: int = _count("On which the input embeddings of new tokens are fitted.")
    fitted_head: bool = _part("Whether the head is untied, whitened and fitted before training.")
    head_warmup_tokens: int = _count("On which that head then trains alone.")
    head_warmup_epochs: int = _size("Over those.")
    head_warmup_rate: float = _count("Its peak learning rate there.")
    head_warmup_bias_rate: float = _count("That of its bias.")
    head_warmup_soft_label_weight: float = _share("Of the base model's head there, beside the corpus's n-grams.")

    backbone: BackboneMode = _part("How the pretrained layers are trained.")
    trained_layers: float = _part(
        "Their share, half at each end, where the backbone is trained whole.", above=0, most=1
    )
    lora_rank: int = _size("And alpha, where there are adapters.")
    learning_rate: float = _count("The peak rate of the backbone or its adapters.")
    embedding_rate: float = _count("That of the input embeddings.")
    head_rate: float = _count("That of an untied head.")
    bias_rate: float = _count("That of a fitted head's bias.")
    translation_rate: float = _count("That of the translation layer on the input side.")
    head_translation_rate: float = _count("That of the translation layer on the output side.")
    english_damping: float = _count("How much a token's use in English slows its embeddings; 0 for not at all.")
    soft_label_weight: float = _share("Of the base model's head in the corpus's targets.")
    exact_soft_labels: bool = _part("Whether they come from the base model's backbone too, at a forward pass more.")
    swapped_words: float = _share("Of the corpus's, in each epoch. The last third of the run swaps an eighth as many.")
    respelt_words: float = _share("Of those that the corpus has once, in each epoch.")
    replay_weight: float = _count("Of the divergence from the base model, beside the corpus's loss.")
    softmax_samples: int = _size("Tokens that a step scores beside its targets.")
    warmup: float = _part("The first share of training, in which the rates rise.", above=0, most=1)
    decay: float = _part("The last share, in which they fall to zero.", above=0, most=1)
    max_grad_norm: float = _count("To which gradients are clipped; 0 for none.")

    @property
    def fixed_steps(self) -> int | None:
        """None where the epochs or the clock end training, and `steps` is only an estimate."""
        return self.steps if self.epochs is None else None

    def tokens_in_vocabulary(self, base_size: int) -> int:
        """At most, as a small corpus gives fewer new ones."""
        return (self.vocabulary_size or 0) + base_size * (self.vocabulary != "replace")

    def at_rate(self, rate: float | None) -> "Recipe":
        """With `rate` for the backbone, or for the embeddings if that is frozen.

        The other rates fall in step, but do not rise: a customary rate can be twenty times the backbone's own.
        """
        if not (rate and (main := next((name for name in _RATES[:2] if getattr(self, name)), None))):
            return self
        rates: dict[str, Any] = {name: min(1, rate / getattr(self, main)) * getattr(self, name) for name in _RATES}
        rates[main] = rate
        return replace(self, **rates)

    def share_of(self, *kinds: Kind) -> float:
        return sum(part.share for part in self.mixture if part.kind in kinds)

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Recipe":
        return cls(**{**saved, "mixture": [Part(**part) for part in saved["mixture"]]})


def as_yaml(recipe: Recipe) -> str:
    """With what each part is. It can be saved, edited and given to --recipe."""

    def shown(value: Any) -> str:
        if isinstance(value, list):
            return "".join(f"\n- {{kind: {p.kind}, share: {p.share:.4g}, repeats: {p.repeats:.3g}}}" for p in value)
        return f"{value:.3g}" if isinstance(value, float) else json.dumps(value)

    follow = {"steps", "reason", "tokens" if recipe.epochs else ""}  # from the others, so an edit would do nothing
    lines = []
    for each in fields(recipe):
        first, *rest = f"{'# ' * (each.name in follow)}{each.name}: {shown(getattr(recipe, each.name))}".split("\n")
        lines += [f"{first:<38}  # {each.metadata['option'].help}", *rest]
    return "\n".join(lines)


def read_overrides(path: Path) -> dict[str, Any]:
    """The parts of a recipe in a YAML or JSON file, which may also be a manifest or what --json printed."""
    given = read_structured(path)
    if isinstance(given, dict) and isinstance(given.get("recipe"), dict):
        given = given["recipe"]
    return _checked(Recipe, given, str(path))


def _checked(kind: type, given: Any, where: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise InputError(f"{where} holds no names with values; write lines such as `lora_rank: 16`.")
    known, found = {each.name: each for each in fields(kind)}, dict[str, Any]()
    for key, value in given.items():
        if (name := key.lower().replace("-", "_").replace(" ", "_")) not in known:
            close = [f'Did you mean "{each}"?' for each in get_close_matches(name, known, 1)]
            way = _ELSEWHERE.get(name) or (*close, "--dry-run lists all.")[0]
            raise InputError(f'{where}: unknown key "{key}". {way}')
        if name != "mixture":
            found[name] = _value(value, known[name], where)
            continue
        found[name] = [_checked(Part, each, f"{where}, mixture") for each in value] if isinstance(value, list) else [{}]
        if not all("kind" in part for part in found[name]):
            raise InputError(f"{where}: mixture must be a list such as `[{{kind: replay, share: 0.2}}]`.")
    return {name: value for name, value in found.items() if value is not None}


def _value(text: Any, field: Any, where: str) -> Any:
    (kind,), limits, word = alternatives(field.type), field.metadata["option"], str(text).lower()
    if kind is str or (not text and kind is not field.type):
        return text or None
    if allowed := choices(kind) or ("true", "false") * (kind is bool):
        if word in allowed:
            return word == "true" if kind is bool else word
        raise InputError(f"{where}: {field.name} is {text!r}, and must be one of {', '.join(allowed)}.")
    try:
        if limits.allows(number := float(word)) and kind(number) == number:
            return kind(number)
    except ValueError:
        pass
    wanted = "a whole number" if kind is int else "a number"
    raise InputError(
        f"{where}: {field.name} is {text!r}, and must be {wanted}, {limits.range}{', with no comma' * (',' in word)}."
    )
