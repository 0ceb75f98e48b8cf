"""A vocabulary in which the listed words are tokens, and what each token stands for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from lmgraft.jobs.grafting.outcome import WordFacts
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.special_tokens import configured_ids
from lmgraft.jobs.grafting.tokenised import vocabulary_sample
from lmgraft.jobs.grafting.vocabulary import Vocabulary, fit_vocabulary, target_tokenizer
from lmgraft.jobs.grafting.zero_shot.bridge import Bridge, build_bridge
from lmgraft.jobs.grafting.zero_shot.embeddings import Tokens, describe_tokens
from lmgraft.jobs.grafting.zero_shot.frequencies import token_shares, written_forms
from lmgraft.jobs.grafting.zero_shot.phrases import counted_expressions, listed_expressions
from lmgraft.jobs.grafting.zero_shot.source_language import token_texts
from lmgraft.jobs.grafting.zero_shot.spelling import invent_words, is_elided
from lmgraft.models.pretrained import HubTokenizer
from lmgraft.text.merges import MIN_COUNT, count_chunks

RAREST_FORM = 0.25  # of the rarest word's share, for a form to get a token
INVENTED_PER_WORD = 2
EXPRESSION_SAMPLE = 2_000_000  # characters


@dataclass(frozen=True, kw_only=True, eq=False)
class Wording:
    bridge: Bridge
    vocabulary: Vocabulary
    tokenizer: HubTokenizer
    tokens: Tokens
    shares: Tensor  # (vocabulary,): a guess at each token's share of a text
    unlisted: list[str]  # invented words, which stand for those that have no vector
    facts: WordFacts


def fit_wording(setup: Setup) -> Wording:
    base, given, options, recipe, run = setup.base, setup.material.words, setup.options, setup.recipe, setup.run
    assert given is not None
    lines = list(vocabulary_sample(setup))
    bridge = build_bridge(base, given, refine=options.refine, run=run)
    words, language = bridge.words, bridge.language
    run.announce("Fitting the vocabulary")
    forms = written_forms(words, bridge.lexicon, language)
    expressions = _expressions(bridge, lines) if options.phrases else {}
    counts = _counts(forms, RAREST_FORM * min(words.spellings.values()))
    elided = [form for form in counts if is_elided(form) and len(form.strip()) > 1]
    vocabulary = fit_vocabulary(
        base.tokenizer.backend,
        counts + count_chunks(lines),
        mode=recipe.vocabulary,
        size=recipe.vocabulary_size or 0,
        protected=configured_ids(base.network.config, base.network.generation_config),
        whole=[] if recipe.vocabulary == "keep" else [*elided, *expressions],
    )
    tokenizer = target_tokenizer(base, vocabulary)
    texts = token_texts(tokenizer)
    made = set(texts)
    expressions = {expression: share for expression, share in expressions.items() if expression in made}
    rarer = list(words.spellings)[len(words.spellings) // 4 :]
    unlisted = invent_words(rarer, INVENTED_PER_WORD * len(words.words), known=words.index, seed=run.seed)
    shares, whole = token_shares(vocabulary, tokenizer, texts, forms | expressions, unlisted, words, language)
    return Wording(
        bridge=bridge,
        vocabulary=vocabulary,
        tokenizer=tokenizer,
        tokens=describe_tokens(texts, vocabulary.pieces, whole, words),
        shares=shares,
        unlisted=unlisted,
        facts=WordFacts(
            vectors=given.vectors_name,
            words=len(words.words),
            pairs=len(given.pairs),
            usable_pairs=len(bridge.pairs),
            expressions=[expression[1:] for expression in expressions],
        ),
    )


def _expressions(bridge: Bridge, lines: Sequence[str]) -> dict[str, float]:
    """Each with the space before it, and its share of a text."""
    listed = listed_expressions(bridge.pairs, bridge.words, bridge.language)
    counted = counted_expressions("\n".join(lines)[:EXPRESSION_SAMPLE], bridge.words)
    return {" " + expression: share for expression, share in (listed | counted).items()}


def _counts(forms: Mapping[str, float], least: float) -> Counter[str]:
    # The root keeps the order of the words, and the text that the merges are learned from short.
    return Counter({form: int(MIN_COUNT * (share / least) ** 0.5) for form, share in forms.items() if share >= least})
