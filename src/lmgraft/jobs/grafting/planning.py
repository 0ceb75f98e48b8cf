"""The rules that give a recipe. They are pure: no model, file or clock. docs/recipe.md has the reasons in words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.recipe import Kind, Mode, Part, Recipe
from lmgraft.text.tokenizer import suitable_size

if TYPE_CHECKING:  # it imports PyTorch
    from lmgraft.jobs.grafting.shape import Shape

MOST_REPEATS = 4  # up to which text is nearly as good as new (Muennighoff et al. 2023)
MOST_PAIRS = 50_000  # of sentences, each of which is told from all the others
DRAFTING, NOISING = 4e-5, 5e-7  # seconds, for a token of the pairs and for a byte of the corpus
LARGE = 500_000_000  # parameters, above which adapters are trained, and frozen weights are held in 16 bits


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the base model makes of the user's texts. The defaults serve until it is loaded."""

    corpus_bytes: int
    validation_bytes: int = 10**6
    bytes_per_token: float = 3
    bytes_per_character: float = 1
    bits_per_byte: float = math.inf  # on validation text
    base_weight: float = 0  # the base model's share of its best mixture with the corpus's n-grams, on the same
    counted_bytes: int = 500_000  # of the corpus, for those n-grams
    other_tokens: Mapping[Kind, float] = field(default_factory=dict)  # of the user's other texts
    longest_conversation: int = 0  # tokens; or sentence pair, with its draft
    pair_tokens: float = 0  # of an average sentence pair
    paired_only: bool = False  # the corpus is only their side in the new language
    tuning_only: bool = False  # the corpus is only the replies of the conversations
    chats: bool = False
    must_keep: str = ""  # why the vocabulary cannot change, if it cannot
    must_stay_tied: bool = False
    weight_size: float = 0.03  # the standard deviation of a typical matrix, which differs tenfold between families
    embedding_size: float = 0.03
    head_size: float = 0.03
    state_norm: float = 1000  # the sum of the sizes of a last hidden state's entries

    @property
    def familiar(self) -> bool:
        """Whether it writes the language already. A script with several bytes a character holds fewer bits in each."""
        return self.bits_per_byte < 1.4 / self.bytes_per_character**0.5

    @property
    def translates(self) -> bool:
        return "translation" in self.other_tokens

    @property
    def known(self) -> float:
        """From 0 to 1: how much the base model's predictions are worth in this language."""
        return 1 if self.familiar else min(1, self.weight_beside(2e6) ** (1 / 3) / 0.55) ** 2

    @property
    def foreign(self) -> float:
        """From 0 to 1: how much of the language there is to learn."""
        return min(1, 2 * (1 - self.known))

    @property
    def scarcity(self) -> float:
        """From 0 to 1: how much noise can add to the corpus. A model that has the words needs no made ones."""
        return self.foreign / (1 + self.corpus_bytes / 5e6) * (not self.tuning_only)

    def weight_beside(self, corpus_bytes: float) -> float:
        """The base model's weight beside the n-grams of so much text. Its odds fall as a power of that."""
        odds = self.base_weight * (self.counted_bytes / max(1, corpus_bytes)) ** 0.6
        return odds / (odds + 1 - self.base_weight)


@dataclass(frozen=True, kw_only=True)
class Speed:
    """Seconds in one process."""

    forward: float  # of a token through the backbone
    backward: float
    logit: float  # of one token at one position, in training
    step: float  # of the optimiser
    byte: float  # to tokenise


@dataclass(frozen=True, kw_only=True)
class Budget:
    seconds: float | None = None  # that are left; steps and tokens are among the options
    speed: Speed | None = None
    gpu: bool = False
    processes: int = 1


def plan(
    shape: "Shape", evidence: Evidence, budget: Budget, options: TransferOptions, overrides: Mapping[str, Any]
) -> Recipe:
    """The recipe of the longest run that the options, the text and the time allow."""

    def of_length(tokens: float) -> Recipe:
        return _recipe(max(1, tokens), shape, evidence, budget, options, overrides)

    def fits(tokens: float) -> bool:
        recipe = of_length(tokens)
        if recipe.epochs is None:
            return recipe.tokens >= tokens
        if recipe.mixture and recipe.mixture[0].repeats > recipe.epochs:
            return False
        return budget.seconds is None or not budget.speed or seconds(recipe, shape, budget) <= budget.seconds

    low, high = 0.0, 1000.0
    while high < 1e13 and fits(high):
        low, high = high, 1.2 * high
    while high - low > 1:
        low, high = (middle, high) if fits(middle := (low + high) / 2) else (low, middle)
    return of_length(low * bool(evidence.corpus_bytes))


def _recipe(
    tokens: float,
    shape: "Shape",
    evidence: Evidence,
    budget: Budget,
    options: TransferOptions,
    overrides: Mapping[str, Any],
) -> Recipe:
    """For a run of about so many tokens. What was given stands, and the later rules follow it."""
    chosen = {**overrides, **options.recipe_parts}
    choose, hidden, known = chosen.setdefault, shape.hidden_size, evidence.known

    # The length. A batch grows with the root of the run, so that a longer run has both more and steadier steps.
    wanted = max(256, min(tokens / 4800, 2048), min(2 * evidence.longest_conversation - 1, 8192))
    context = choose("context", min(2 ** int(math.log2(wanted)), shape.positions))
    least = budget.processes * (512 if not budget.gpu else 1024 if options.steps is None else 4096)
    step_tokens = max(least, min(512 * (tokens / 1e5) ** 0.5, 2**18) * (options.steps is None))
    micro_batches = budget.processes * choose("gradient_accumulation", 1)
    batch_size = choose("batch_size", max(micro_batches, int(step_tokens / context / micro_batches) * micro_batches))
    limits = [options.steps, options.tokens and math.ceil(options.tokens / batch_size / context)]
    steps = min((each for each in limits if each is not None), default=None)
    chosen["epochs"] = choose("epochs", _epochs(evidence, options)) if steps is None else None
    chosen["steps"] = steps = round(tokens / batch_size / context) if steps is None else steps
    chosen["tokens"] = steps * batch_size * context
    choose("gradient_checkpointing", False)
    backbone = choose("backbone", "lora" if shape.parameters > LARGE or shape.quantised else "full")
    layers = choose("trained_layers", 1 if budget.gpu or shape.layers < 12 or tokens > 2e6 else 0.5)
    skipped = (1 - layers) * (backbone == "full")

    # The vocabulary: as many new tokens as both the text and the run can teach.
    teachable = int(round(min(tokens / 40, evidence.corpus_bytes / 250, suitable_size(evidence.corpus_bytes)), -2))
    mode, reason = _vocabulary(tokens, teachable, evidence, options)
    chosen |= {"vocabulary": mode, "reason": reason}
    size = suitable_size(evidence.corpus_bytes) if mode == "replace" else min(max(100, teachable), 16_000)
    added = 0 if mode == "keep" else choose("vocabulary_size", 30_000 if options.from_words else size)
    choose("vocabulary_size", None)
    shorter = (1 + added / 100) ** (-0.36 / evidence.bytes_per_token)  # what new tokens leave of a text's, roughly
    corpus_tokens = max(1, shorter * evidence.corpus_bytes / evidence.bytes_per_token)

    # The text. Beyond what is trained on, a short run counts n-grams for the head's warm-up.
    mixture = chosen["mixture"] = _mixture(tokens, corpus_tokens, shorter, mode, skipped, evidence, options, overrides)
    repeats = mixture[0].repeats if mixture else 0
    noise = 1.5 * max(0, repeats - 2.5) / max(1, repeats - 0.75) * evidence.scarcity * (not options.from_words)
    noise *= noise > 0.1  # less is not worth a copy of the corpus for each epoch
    if chosen["epochs"] and "epochs" not in overrides:  # a run that is faster than it was timed has no noise for more
        chosen["epochs"] = min(chosen["epochs"], max(3, math.ceil(1.5 * repeats)))
    fresh = tokens * min(1, 3 / max(repeats, 1e-9))  # further epochs teach nothing new
    an_epoch = tokens / max(repeats, 1)
    long = fresh / (fresh + 2.5e6)  # from 0 to 1: a long run learns more from its steps than their noise costs it
    read = evidence.corpus_bytes * max(2 * tokens, min(40 * tokens, 8e6)) / corpus_tokens
    read = choose("corpus_bytes", max(1, min(evidence.corpus_bytes, max(round(read), 10**6))))
    held_out = evidence.validation_bytes / evidence.bytes_per_token
    choose("validation_tokens", max(100, round(min(held_out, 1200 + tokens / 150))))
    choose("validations", round(min(max(2 + tokens / 5e6, min(repeats, 3)), 20)))
    choosing = min(max(12, tokens / 150 / max(1, evidence.pair_tokens)), 200)
    choose("choosing_pairs", round(choosing) * evidence.translates)
    choose("long_context", min(2048, shape.positions) * (tokens >= 4.8e6))
    choose("trained_embeddings", round(min(12 * max(read, 10**5) ** 0.5 + added, 2**16 + added)))

    # The start. An untied head gains most in a short run, and makes a tied model larger for good.
    trust = evidence.weight_beside(min(read, 2e6)) ** (1 / 3)  # above its weight on the corpus's own kind of text
    growth = shape.tied * (shape.vocabulary * hidden - 50e6) / shape.parameters
    new_language = teachable >= 100 and not (evidence.familiar or evidence.tuning_only or options.adapter)
    worth_it = (new_language or mode != "keep") and options.init == "mean" and growth * long**0.5 < 0.1
    worth_it = worth_it and not (shape.tied and evidence.paired_only)  # tied embeddings make copying easy
    chosen["fitted_head"] = (choose("fitted_head", worth_it) and not evidence.must_stay_tied) or options.from_words
    # From 0 to 1: how much there is that no head can learn, such as replies and translations.
    tuning = min(1, options.from_words + 5 * sum(p.share for p in mixture if p.kind in ("chat", "translation")))
    warms_up = chosen["fitted_head"] and not (options.from_words or evidence.tuning_only)
    distils = options.init == "mean" and not options.from_words
    choose("distillation_tokens", round(min(tokens, 100 * added, 2**18)) * distils)
    warm_up = min(tokens * (1 - 0.65 * tuning), (25_000 * tokens) ** 0.5, an_epoch, 2**17)
    choose("head_warmup_tokens", round(warm_up) * warms_up)
    choose("head_warmup_epochs", round(4 - 2 * min(1, noise)))
    narrow = 576 / max(hidden, 128)  # a step of Adam moves a logit by about the hidden size times the rate
    choose("head_warmup_rate", 2.5e-3 * narrow)
    choose("head_warmup_bias_rate", 0.1)

    # The losses. What the base model knows of the language lasts only through its soft labels, so they fade slowly.
    fading = 0.55 * known / max(1, min(tokens, corpus_tokens) / 20_000) ** 0.35
    lasting = 0.72 * trust * known**2 * (1 - long) * (not evidence.familiar)
    soft = choose("soft_label_weight", max(fading, lasting))
    choose("head_warmup_soft_label_weight", max(soft, trust))
    replays = any(part.kind == "replay" for part in mixture)  # so the base model is at hand
    exact = chosen["exact_soft_labels"] = choose("exact_soft_labels", lasting > 0.1 and mode == "keep") and replays
    choose("swapped_words", 0.45 * noise * min(1, 50_000 / max(1, evidence.corpus_bytes)) ** 0.3)
    choose("respelt_words", min(0.85, 0.7 * noise))
    # The layers that train must go further where the others cannot, and replay must then hold them more firmly.
    further = 3 * skipped * evidence.foreign * (1 - min(1, max(tuning, noise)))
    holding = max((2 + 8 * fresh / (fresh + 200_000)) * (1 + further) ** 0.5, 10 * max(noise, evidence.translates))
    choose("replay_weight", 1 if evidence.familiar else holding)
    choose("english_damping", 4.0)
    affordable = min(shape.active / hidden / 4 * long**2, 2**28 / hidden)  # at a quarter of the backbone's cost
    choose("softmax_samples", min(int(round(2000 + affordable, -2)), shape.vocabulary + added))

    # The rates. Replay cannot hold what the base model knows of a language that it does not write, so they help.
    choose("lora_rank", 32)
    novelty = max(tuning, min(1, 1.5 * (1 - trust))) if mode == "keep" and not evidence.familiar else 1
    calm = (fresh / tokens) ** 0.75 / (1 + steps / 1000) ** (1 / 3)  # more epochs or steps go as far, with less noise
    calm *= 1 + 0.8 * noise  # what it cannot learn by heart, it may learn faster
    free, steady = calm * max(novelty, long**0.5), calm * max(tuning, (2.5 - 1.5 * known) * long**0.5)
    # More text bears faster learning: first at the two ends, and only far later in the backbone, where English lies.
    ends, inner = 1 + 1.5 * an_epoch / (an_epoch + 150_000), 1 + 7 * an_epoch / (an_epoch + 20e6)
    own = (3.75e-4 * evidence.weight_size if backbone == "full" else 1.5e-4) * (1152 / (576 + hidden)) ** 0.5
    own *= free * inner * (1 + max(tuning, noise / 2, exact, further))
    embedding = 0.012 * evidence.embedding_size * free * ends
    if evidence.translates:  # the pairs' own English is narrow, and a short run at full rates forgets the rest
        gentle = 0.4 + 0.6 * tokens / (tokens + 1e6)
        own, embedding = own * gentle, embedding * (gentle * 0.75 if mode == "keep" else 1)
    plain = 0.012 * evidence.head_size / max(1, evidence.state_norm / 1000)  # Adam moves a logit by norm × rate
    head = ends * (6e-4 * steady * narrow if chosen["fitted_head"] else plain * free)
    choose("learning_rate", own * (backbone != "frozen"))
    choose("embedding_rate", embedding * (not options.adapter))
    choose("head_rate", head * (not options.adapter))
    choose("bias_rate", 4e-3 * steady)
    choose("translation_rate", 2 * embedding if options.from_words else 1e-4)
    choose("head_translation_rate", head / 2 if options.from_words else 1e-4)
    choose("warmup", 0.05), choose("decay", 0.7), choose("max_grad_norm", 1.0)
    return Recipe(**chosen).at_rate(options.learning_rate)


def _epochs(evidence: Evidence, options: TransferOptions) -> int:
    """Three, and more of a scarce corpus: up to ten, or thirty if there is a time to fill. Pairs are not noised."""
    noisy = not (options.from_words or evidence.translates)
    return round(3 + (7 if options.minutes is None else 27) * evidence.scarcity * noisy)


def _vocabulary(tokens: float, teachable: int, evidence: Evidence, options: TransferOptions) -> tuple[Mode, str]:
    """`auto` never replaces it where there is a corpus: what the base model knew is tied to its tokens."""
    needing = {
        f"--vocabulary {options.vocabulary}": options.vocabulary in ("extend", "replace"),
        "--vocabulary-size": options.vocabulary_size,
        f"--init {options.init}": options.init != "mean",
        "--dictionary": options.dictionary and not options.from_words and not options.parallel,
    }
    flag, spelling = next(filter(needing.get, needing), None), f"{evidence.bytes_per_token:.1f} bytes a token"
    if evidence.must_keep and flag:
        raise InputError(f"{evidence.must_keep}, so it must keep its vocabulary; leave out {flag}.")
    if options.vocabulary != "auto":
        return options.vocabulary, "It was asked for."
    if evidence.must_keep or options.adapter:
        return "keep", f"{evidence.must_keep or 'An adapter works with the tokens that are there'}."
    if options.from_words:
        return "extend" if evidence.chats or options.keep_text else "replace", "The words with a vector become tokens."
    if flag:
        return "extend", f"{flag} is for new tokens."
    if evidence.tuning_only:
        return "keep", "There is no corpus to teach new tokens."
    if teachable < 100:
        return "keep", "The text or the budget is too small to teach new tokens."
    # New tokens hide what the base model knew of how words go on, and gain the more, the worse it spelt them.
    knowledge = 1 if evidence.familiar else min(1, evidence.weight_beside(2e6) / 0.15)
    # A translator copies from its draft, which it can do with its own tokens from the start.
    repaid_after = max(20_000 * 250 ** (knowledge**3), 1e6 * evidence.translates) * (evidence.bytes_per_token >= 2)
    if min(tokens, 3 * evidence.corpus_bytes / evidence.bytes_per_token) < repaid_after:
        return "keep", f"At {spelling}, new tokens would need more text or time to repay what they cost."
    return "extend", f"The base model spells this language at {spelling}, and the run can teach it shorter spellings."


def _mixture(
    tokens: float,
    corpus_tokens: float,
    shorter: float,
    mode: Mode,
    skipped: float,
    evidence: Evidence,
    options: TransferOptions,
    overrides: Mapping[str, Any],
) -> list[Part]:
    """The base model's text grows with the run. The user's is read at most four times, unless they say so."""
    if not evidence.corpus_bytes:
        return []
    given = {part["kind"]: part for part in overrides.get("mixture", ())}
    factors = {"kept": 1, "translation": 0.35 + 0.65 * shorter}
    sizes = {kind: size * factors.get(kind, shorter) for kind, size in evidence.other_tokens.items()}
    first: Kind = "chat" if evidence.tuning_only else "corpus"
    parts: list[Part] = []
    made: set[Kind] = {"back_translation", "instructions"} if "translation" in sizes else set()
    for kind in sorted(given.keys() - {"corpus", "replay", "replies"} - sizes.keys() - made):
        raise InputError(f"the recipe's mixture has {kind}, and there is no such text; name it, or leave that out.")

    def add(kind: Kind, share: float, asked: float | None = None, repeats: float = 2) -> float:
        asked = given.get(kind, {}).get("share") if asked is None else asked
        if kind in sizes:
            share = min(share, given.get(kind, {}).get("repeats", MOST_REPEATS) * sizes[kind] / tokens)
        share = share if asked is None else asked
        repeats = share * tokens / sizes[kind] if kind in sizes else given.get(kind, {}).get("repeats", repeats)
        parts.extend([Part(kind=kind, share=share, repeats=round(repeats, 3))] * (share > 0))
        return share

    rest = 1 - (add("chat", 0.2, options.chat_share) if "chat" in sizes and first != "chat" else 0)
    rest -= add("kept", 0.1, options.keep_share) if "kept" in sizes else 0
    if mode != "replace" and not options.from_words:  # else the base model's tokens are gone, or stand for other words
        replayed = rest * options.replay_share
        rest -= add("replay", replayed, repeats=max(1, 2 - 2 * skipped))  # fast layers would learn a little by heart
        rest -= add("replies", replayed) if evidence.chats else 0
    if "translation" in sizes:
        rest -= add("instructions", 0.15 * rest, repeats=3) if evidence.chats and "chat" not in sizes else 0
        rest -= add("parallel", 0.06 * rest) + given.get("back_translation", {}).get("share", 0)
        # The pairs get at least half, and beside a small corpus so much that both are read equally often.
        wanted = rest * min(0.97, max(0.5, sizes["translation"] / (sizes["translation"] + corpus_tokens)))
        spare = wanted - add("translation", wanted)  # is left once they have been read enough
        add("back_translation", min(spare, 0.15) * (spare > 0.02 and not evidence.paired_only))
    if (left := 1 - sum(part.share for part in parts)) <= 0:
        raise InputError(f"the shares of other text come to {1 - left:g}, and leave none for the corpus; lower one.")
    return [Part(kind=first, share=left, repeats=round(left * tokens / sizes.get(first, corpus_tokens), 3)), *parts]


def seconds(recipe: Recipe, shape: "Shape", budget: Budget) -> float:
    """From the recipe to the saved model. All but the training steps falls to one process."""
    speed, vocabulary = budget.speed, shape.vocabulary + (recipe.vocabulary_size or 0)
    assert speed is not None
    trained = recipe.trained_layers if recipe.backbone == "full" else 1  # half of a backward pass is for the weights
    forward, both = speed.forward, speed.forward + speed.backward * (1 + trained) / 2
    replayed = [part for part in recipe.mixture if part.kind in ("replay", "replies")]
    synthetic = [part for part in recipe.mixture if part.kind in ("back_translation", "instructions")]
    listed = min(vocabulary, recipe.softmax_samples + 6 * (recipe.batch_size * recipe.context) ** 0.6)
    asked = sum(part.share for part in replayed) + recipe.exact_soft_labels * recipe.share_of("corpus")
    a_token = both + forward * (recipe.gradient_checkpointing + asked)
    scoring = forward + 0.3 * vocabulary * speed.logit
    return (
        recipe.corpus_bytes * speed.byte * (1 + (recipe.vocabulary != "keep"))
        + recipe.tokens * sum(part.share / max(1, part.repeats) for part in replayed) * (forward + 2 * scoring)
        + recipe.tokens * bool(recipe.respelt_words) * 3 * (speed.byte + NOISING)
        + recipe.distillation_tokens * 0.15 * both
        + recipe.fitted_head * 12 * shape.hidden_size * forward
        + recipe.head_warmup_tokens * (forward + recipe.head_warmup_epochs * 5000 * speed.logit)
        + recipe.tokens * (a_token + listed * speed.logit) / budget.processes
        + recipe.steps * speed.step * trained
        + recipe.validation_tokens * (recipe.validations + 2 + 4 * bool(recipe.long_context)) * scoring
        + recipe.tokens * recipe.share_of("translation") * DRAFTING
        + recipe.tokens * sum(part.share / max(1, part.repeats) for part in synthetic) * 2 * (forward + 2 * scoring)
        + saving_seconds(recipe, shape, budget)
    )


def saving_seconds(recipe: Recipe, shape: "Shape", budget: Budget) -> float:
    """About how long merging, saving and checking take, and choosing how to translate."""
    translated = recipe.choosing_pairs * recipe.context * 2.5  # as costly as reading so many tokens
    return 1 + shape.parameters / 60e6 + (translated * budget.speed.forward if budget.speed else 0)
