"""The options and results of `reply`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from lmgraft.errors import InputError, require_choice
from lmgraft.options import Device, Option, Options, PathName, listed, option
from lmgraft.text.corpus import Paths

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENTAILMENT = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
ANSWERER = "deepset/roberta-base-squad2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

Part = Literal["rules", "facts", "requests", "answers"]  # of the reading

Encoder = Annotated[str, Option("It gives sentence vectors.", metavar="MODEL", group="Models")]

# What several of the commands take.
RulesFile = Annotated[PathName, Option("The company's rules, in YAML.")]
Me = Annotated[str | Sequence[str], Option("Yours, or @your.domain. Repeatable.", metavar="ADDRESS")]
Knowledge = Annotated[Paths, Option("Guidelines and FAQ to answer from: a file or folder. Repeatable.")]
LearnedFolder = Annotated[PathName | None, Option("A folder of `reply learn`.", metavar="DIR")]


@dataclass(frozen=True, kw_only=True)
class CheckRulesOptions(Options):
    """Each model is a hub name or a folder, and is loaded only if it is needed."""

    model: str | None = option(
        None, "An instruction-tuned model, or a server's address.", metavar="MODEL|URL", group="Models"
    )
    served_model: str | None = option(None, "Which of the server's models.", metavar="NAME", group="Models")
    model_reads: Sequence[str] = option(
        (), "all, or some of rules,facts,requests,answers.", metavar="PARTS", parse=listed, group="Models"
    )
    entailment: str = option(ENTAILMENT, "It judges the rules.", metavar="MODEL", group="Models")
    encoder: Encoder = ENCODER
    device: Device = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        for part in self._parts:
            require_choice("--model-reads", part, ("all", *get_args(Part)))
        if self.model is None and (self.model_reads or self.served_model):
            raise InputError("--model-reads and --served-model need --model; add that.")

    def reads(self, part: Part) -> bool:
        return not {part, "all"}.isdisjoint(self._parts)

    @property
    def _parts(self) -> Sequence[str]:
        return listed(self.model_reads) if isinstance(self.model_reads, str) else self.model_reads


@dataclass(frozen=True, kw_only=True)
class DraftOptions(CheckRulesOptions):
    template: bool = option(False, "Use the rules' own wording, even with --learned or --model.")
    answerer: str = option(ANSWERER, "It finds what the thread supplies.", metavar="MODEL", group="Models")
    reranker: str = option(RERANKER, "It picks answers from --knowledge.", metavar="MODEL", group="Models")


@dataclass(frozen=True, kw_only=True)
class Detail:
    id: str
    ask: str
    reason: str
    evidence: str  # the broker's words, or a field as Name:Value
    subjects: list[str]  # that it is missing for, where its rule holds for several buildings or the like
    sentence: str
    written_by: Literal["house", "model", "rule"]


@dataclass(frozen=True, kw_only=True)
class Answered:
    question: str
    answer: str = ""  # word for word from the source
    source: str = ""
    doubt: str | None = None
    sentence: str = ""  # what stands for the answer in the text
    written_by: Literal["model", "source"] = "source"


@dataclass(frozen=True, kw_only=True)
class Supplied:
    id: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class DraftResult:
    outcome: Literal["reply", "no_reply", "urgent"] = "reply"
    asks: list[str]
    text: str
    language: str  # en or fr
    details: list[Detail]
    answers: list[Answered]
    rules: list[str]  # that hold
    supplied: list[Supplied]  # needed, and not asked for
    context: list[str]  # fields, and the keywords of photos
    questions: list[str]  # and requests, which nothing answers; each is a marked gap in the text
    unaccounted: list[str] = field(default_factory=list)  # sentences that nothing in the text deals with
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
class LearnOptions(Options):
    style: bool = option(True, "Learn the greeting and wording, beside the order.")
    encoder: Encoder = ENCODER
    device: Device = "auto"


@dataclass(frozen=True, kw_only=True)
class Proposal:
    id: str
    ask: str
    when: str  # a broker's sentence that led to it
    examples: list[str]  # and others
    threads: int


@dataclass(frozen=True, kw_only=True)
class LearnResult:
    out: str
    replies: int
    choices: int  # times that one of several open items was raised
    validation_accuracy: float | None  # of the order, learnt from other threads
    rule_order_accuracy: float | None  # on the same choices
    style_sentences: int | None  # asks that have a wording of the house's
    proposals: list[Proposal]
    seconds: float
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class ScoredCase:
    id: str
    missed: list[str]
    extra: list[str]
    misanswered: list[str]  # keys of `answers`
    misnamed: list[str]  # keys of `subjects`
    misjudged: list[str]  # the outcome if it is wrong, and "nothing further" if that is false
    invented: list[str]
    language: str
    text: str


@dataclass(frozen=True, kw_only=True)
class EvaluateRepliesResult:
    """A share is None where there is nothing to take it of."""

    recall: float | None
    precision: float | None
    exactly_right: float  # drafts with no mistake of any kind
    answered_rightly: float | None  # of the questions that have an answer
    gaps_kept: float | None  # of those that have none
    asks_in_text: float | None
    invented: int  # names and numbers
    mean_seconds: float  # for a draft, without loading the models
    longest_seconds: float
    cases: list[ScoredCase]
