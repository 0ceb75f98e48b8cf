"""The options and results of `reply`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from lmgraft.options import Device, Option, Options, PathName, Seed, option
from lmgraft.training.options import TrainingOptions

WRITER = "HuggingFaceTB/SmolLM2-360M-Instruct"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENTAILMENT = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
ANSWERER = "deepset/roberta-base-squad2"


Writer = Annotated[str, Option("The causal model that writes.", metavar="MODEL", group="Models")]
Encoder = Annotated[str, Option("It gives sentence vectors.", metavar="MODEL", group="Models")]

# What several of the commands take.
RulesFile = Annotated[PathName, Option("The company's rules, in YAML.")]
Me = Annotated[str | Sequence[str], Option("Yours, or @your.domain. Repeatable.", metavar="ADDRESS")]
LearnedFolder = Annotated[PathName | None, Option("A folder of `reply learn`.", metavar="DIR")]


@dataclass(frozen=True, kw_only=True)
class CheckRulesOptions(Options):
    """Each model is a hub name or a folder, and is loaded only if it is needed."""

    entailment: str = option(ENTAILMENT, "It judges the rules.", metavar="MODEL", group="Models")
    encoder: Encoder = ENCODER
    device: Device = "auto"


@dataclass(frozen=True, kw_only=True)
class DraftOptions(CheckRulesOptions):
    model: Writer = WRITER
    template: bool = option(False, "Use the rules' own wording, and no model to write.")
    answerer: str = option(ANSWERER, "It finds what the thread supplies.", metavar="MODEL", group="Models")
    seed: Seed = 0


@dataclass(frozen=True, kw_only=True)
class Detail:
    id: str
    ask: str
    reason: str
    evidence: str  # the broker's words, or a field as Name:Value
    sentence: str
    written_by: Literal["model", "rule"]
    rejected: str | None  # why the model's sentence was not used


@dataclass(frozen=True, kw_only=True)
class Supplied:
    id: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class DraftResult:
    asks: list[str]
    text: str
    details: list[Detail]
    rules: list[str]  # that hold
    supplied: list[Supplied]  # needed, and not asked for
    context: list[str]  # fields, and the keywords of photos
    questions: list[str]  # of the broker's, which no rule answers
    check: list[str]  # what a person should look at


@dataclass(frozen=True, kw_only=True)
class MailboxDraft:
    file: str  # in the output folder
    subject: str
    sender: str
    message: str
    client: str | None  # the value of the field that was matched
    doubtful: bool  # no client, or no sure one
    draft: DraftResult


@dataclass(frozen=True, kw_only=True)
class DraftMailboxResult:
    out: str
    review: str
    drafts: list[MailboxDraft]  # of this run
    answered: int  # threads that await no reply
    already_drafted: int
    failed: list[str]


@dataclass(frozen=True, kw_only=True)
class Example:
    rule: str
    sentence: str
    expected: bool
    fired: bool


@dataclass(frozen=True, kw_only=True)
class CheckRulesResult:
    rules: int
    examples: list[Example]
    failures: int
    untried: list[str]  # rules with a statement and no example


@dataclass(frozen=True, kw_only=True)
class LearnOptions(TrainingOptions):
    style: bool = option(False, "Also learn the house style, as an adapter for --model.")
    model: Writer = WRITER
    encoder: Encoder = ENCODER


@dataclass(frozen=True, kw_only=True)
class LearnResult:
    out: str
    choices: int  # times that one of several open items was raised
    validation_accuracy: float
    rule_order_accuracy: float  # on the same choices
    style_sentences: int | None
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class ScoredCase:
    id: str
    missed: list[str]
    extra: list[str]
    invented: list[str]
    text: str


@dataclass(frozen=True, kw_only=True)
class EvaluateRepliesResult:
    """A share is None where there is nothing to take it of."""

    recall: float | None
    precision: float | None
    asks_in_text: float | None
    invented: int  # names and numbers
    model_written: float | None  # of the sentences that ask
    mean_seconds: float  # for a draft, without loading the models
    longest_seconds: float
    cases: list[ScoredCase]
