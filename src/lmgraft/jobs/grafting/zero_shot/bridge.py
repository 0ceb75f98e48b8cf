"""From the user's vectors and dictionary to a translation of every target word into the model's own words."""

from dataclasses import dataclass

import torch

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.material import Words
from lmgraft.jobs.grafting.zero_shot.lexicon import Lexicon, induce_lexicon
from lmgraft.jobs.grafting.zero_shot.source_language import SourceLanguage, study_base, token_texts, word_tokens
from lmgraft.jobs.grafting.zero_shot.word_list import WordList, list_words
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.run import Run
from lmgraft.vectors.dictionary import FEWEST_PAIRS, Pair, usable_pairs


@dataclass(frozen=True, kw_only=True, eq=False)
class Bridge:
    words: WordList
    language: SourceLanguage
    pairs: list[Pair]  # the usable ones, in lower case
    lexicon: Lexicon


@torch.no_grad()
def build_bridge(base: Pretrained, given: Words, *, refine: bool, run: Run) -> Bridge:
    """A pair is usable if each of its source words is a token of the model, and each target word has a vector."""
    words, texts, name = list_words(given.vectors), token_texts(base.tokenizer), given.dictionary_name
    own = word_tokens(texts)
    usable = usable_pairs(
        list(dict.fromkeys((a.lower(), b.lower()) for a, b in given.pairs)),
        lambda phrase: all(word in own for word in phrase.split()),
        lambda phrase: all(word in words.index for word in phrase.split()),
        name=name,
    )
    if (single := sum(" " not in a + b for a, b in usable)) < FEWEST_PAIRS:
        raise InputError(
            f"{name} has {single} usable pairs of single words, where at least {FEWEST_PAIRS} are needed; "
            "phrases alone cannot align the vectors, so add pairs of common words."
        )
    language = study_base(base, texts, run)
    run.announce("Translating the words")
    embedding = base.network.get_input_embeddings().weight.float().cpu()
    lexicon = induce_lexicon(words, usable, language, embedding, refine=refine)
    return Bridge(words=words, language=language, pairs=usable, lexicon=lexicon)
