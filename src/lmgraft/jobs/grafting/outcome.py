"""What a transfer did and how good its result is. The field names are the keys of `lmgraft transfer --json`."""

from dataclasses import dataclass, field

from lmgraft.jobs.grafting.recipe import Recipe


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The settings that were used, whether the user chose them or not. Those of training are 0 without a corpus."""

    vocabulary: str  # keep, extend or replace
    reason: str  # for that choice
    vocabulary_size: int
    source_vocabulary_size: int
    core: str  # frozen, lora or full
    context: int
    batch_size: int
    gradient_accumulation: int
    gradient_checkpointing: bool
    learning_rate: float
    keep_share: float  # of the sequences, from kept text
    chat_share: float  # from conversations, which are the model's own where none were given
    replay_share: float = 0  # from text that the base model wrote
    parallel_share: float = 0
    device: str
    processes: int
    precision: str

    @property
    def corpus_share(self) -> float:
        return round(1 - self.keep_share - self.chat_share - self.replay_share - self.parallel_share, 9)


@dataclass(frozen=True, kw_only=True)
class CorpusFacts:
    files: list[str]
    train_bytes: int
    validation_bytes: int
    lines: int
    repeated_lines: int
    # What a test holds too, and was not trained on: corpus_bytes, kept_text_bytes, pairs, words, conversations.
    left_out: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class PairFacts:
    language: str  # the new one's tag
    other_language: str
    trained: int
    held_out: int
    left_out: dict[str, int]  # repeats, copies, lengths, wrong_language; held_out for those that share a sentence
    ways: dict[str, str]  # by the language that is translated into: draft, edited or plain


@dataclass(frozen=True, kw_only=True)
class WordFacts:
    vectors: str  # the file
    words: int  # that were read from it, whatever their case
    pairs: int  # in the dictionary
    usable_pairs: int
    expressions: list[str]  # that became single tokens


@dataclass(frozen=True, kw_only=True)
class CurvePoint:
    step: int
    seconds: float
    bits_per_byte: float


@dataclass(frozen=True, kw_only=True)
class ContextGain:
    """The share of the validation text's bits that a context of so many tokens saves beside one of 128."""

    tokens: int
    untouched: float
    transferred: float


@dataclass(frozen=True, kw_only=True)
class Training:
    """Bits per byte here are of the validation text, in windows that do not overlap."""

    steps: int
    tokens: int
    stop: str  # budget, passes (the last epoch) or interrupted
    curve: list[CurvePoint]
    untouched_bits_per_byte: float
    bits_per_byte: float  # of the saved model
    fell_back: bool  # training did not help, so the base model was saved
    context_gain: ContextGain | None = None  # in a long run

    @property
    def worse(self) -> bool:
        return self.bits_per_byte > self.untouched_bits_per_byte


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The four models on one text, or without a corpus the transferred and the untouched one."""

    text: str
    bytes: int
    overlap: float  # the share of the text in passages that have a near copy in the corpus
    bits_per_byte: dict[str, float]  # by the keys of MODELS
    tokens_per_word: dict[str, float]  # untouched and transferred
    verdict: str


@dataclass(frozen=True, kw_only=True)
class Sample:
    prompt: str
    untouched: str
    transferred: str
    may_quote: bool = True  # the corpus; such a sample is kept out of the saved folder


@dataclass(frozen=True, kw_only=True)
class Replies:
    """Shares of a chat model's replies, untouched and transferred."""

    language: str  # of the messages: english or target
    messages: int
    stopped: dict[str, float]
    in_target_language: dict[str, float]
    samples: list[Sample]  # the first, unpicked


@dataclass(frozen=True, kw_only=True)
class Translations:
    """Of held-out pairs."""

    into: str  # the language's name
    sentences: int
    chrf: dict[str, float]  # by the keys of TRANSLATORS
    examples: list[dict[str, str]]  # unpicked: text, translation, reference


@dataclass(frozen=True, kw_only=True)
class Reciting:
    samples: int  # greedy, from the openings of training lines
    longest: int  # characters, of their longest stretch that stands in the training text
    held_out: int  # the same for as much held-out text, which shows what stock phrases account for


@dataclass(frozen=True, kw_only=True)
class Figure:
    score: float
    low: float | None  # of its 95% interval
    high: float | None


@dataclass(frozen=True, kw_only=True)
class Measure:
    task: str  # as in `evaluate`, or tokens_per_word or characters_per_second
    file: str  # or what stood in for one
    label: str
    size: int  # the items or bytes that there was time for
    chance: float | None
    lower_is_better: bool
    untouched: Figure
    transferred: Figure
    mark: str  # better, tie or worse


@dataclass(frozen=True, kw_only=True)
class Aspect:
    name: str  # a key of ASPECTS
    title: str
    mark: str | None  # worse if any measure is, else better if any is, else tie; None without a measure
    measures: list[Measure]
    note: str


@dataclass(frozen=True, kw_only=True)
class Advice:
    more: str  # time or text
    passes: float  # over the corpus
    late_gain: float  # the share by which validation's bits fell over the second half of the steps
    text: str


@dataclass(frozen=True, kw_only=True)
class Report:
    scorecard: list[Aspect]
    verdict: str  # it names every loss
    advice: Advice | None  # None without training
    tests: list[Comparison]
    english_bits_per_byte: dict[str, float]  # untouched and transferred
    kept_bits_per_byte: dict[str, float] | None  # the same on a held-out part of any kept text
    baseline_bytes: int  # of the training text; a large corpus is sampled, and without one there are no baselines
    lstm_seconds: float
    samples: list[Sample]
    replies: list[Replies]  # empty without a chat template
    translations: list[Translations] = field(default_factory=list)
    reciting: Reciting | None = None  # None without a corpus
    seconds: float  # that the report took


@dataclass(frozen=True, kw_only=True)
class TransferResult:
    model: str
    out: str
    seconds: float  # up to the saved model
    plan: Plan
    recipe: Recipe
    corpus: CorpusFacts | None  # None, as is `training`, for a zero-shot transfer without one
    pairs: PairFacts | None = None
    words: WordFacts | None  # None unless the vocabulary was made from word vectors
    training: Training | None
    warnings: list[str]
    report: Report | None  # None where it was skipped


@dataclass(frozen=True, kw_only=True)
class TransferForecast:
    """The vocabulary is not fitted yet, so the plan's size is an upper bound, and `steps` of epochs an estimate."""

    model: str
    plan: Plan
    recipe: Recipe
    corpus: CorpusFacts
    pairs: PairFacts | None = None
    steps: int
    seconds: float  # up to the saved model
    memory_bytes: int  # at the peak, on the device
    available_bytes: int
    disk_bytes: int


ASPECTS = {
    "corpus": "Fits the corpus",
    "language": "Knows the language",
    "meaning": "Carries meaning over",
    "source": "Keeps what it had",
    "cost": "Costs little",
}
MODELS = {"transferred": "Transferred", "untouched": "Base", "kneser_ney": "Kneser-Ney", "lstm": "LSTM"}
TRANSLATORS = {"transferred": "Transferred", "draft": "Phrase table", "gloss": "Word for word", "untouched": "Base"}
TRANSLATORS |= {"copying": "Copying"}


def compared(result: TransferResult) -> dict[str, str]:
    """Those of MODELS that its report holds."""
    return MODELS if result.corpus else {key: MODELS[key] for key in ("transferred", "untouched")}
