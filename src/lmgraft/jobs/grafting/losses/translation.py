"""Translation both ways: mostly as the editing of a phrase table's draft, and else as a plain request."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import ClassVar

import numpy as np

from lmgraft.decoding.chat import encode_conversation, question
from lmgraft.decoding.translating import REQUESTS, editing_prompt, translate_lines
from lmgraft.decoding.writing import prompt_ids
from lmgraft.evaluation.translation import chrf, chrf_counts
from lmgraft.jobs.grafting.losses.chat import ChatLoss, held_out_sequences
from lmgraft.jobs.grafting.phrase_extraction import aligned_phrases, phrase_tables
from lmgraft.jobs.grafting.recipe import Part
from lmgraft.jobs.grafting.setup import Prepared, Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.models.translator import Direction, Translator
from lmgraft.text.conversations import Conversation
from lmgraft.text.languages import language_name
from lmgraft.text.stream import Stream

FORMS = 3  # of which one is the plain request; each epoch gives a pair the next
MOST_DRAFTED = 50_000  # pairs; with more than that, a network has little use for drafts
OPEN_SEQUENCES, TURNS = 16, 4


@dataclass(frozen=True, kw_only=True, eq=False)
class TranslationLoss(ChatLoss):
    tunes: ClassVar[bool] = False
    translator: str  # as JSON


def translation_loss(setup: Setup, text: Tokenised, part: Part) -> list[TranslationLoss]:
    """Of as many pairs as the run can read. The phrase tables count the others too."""
    setup.run.announce("Aligning the sentence pairs")
    bilingual, dictionary = setup.material.bilingual, setup.material.dictionary
    assert bilingual
    pairs, tags = bilingual.train, (bilingual.known, bilingual.new)
    phrases = aligned_phrases(pairs, dictionary)
    directions = [
        Direction(source=a, target=b, source_name=language_name(a), target_name=language_name(b), table=table)
        for (a, b), table in zip((tags, tags[::-1]), phrase_tables(pairs, phrases, dictionary), strict=True)
    ]

    @cache
    def draft(at: int, side: int) -> str:
        """Without the pair's own counts, so that it is no better than that of an unseen sentence."""
        if at >= len(phrases):
            return directions[side].table.draft(pairs[at][side])
        own = [(b, a) for a, b in phrases[at]] if side else phrases[at]
        return directions[side].table.draft(pairs[at][side], own, pairs[at][1 - side])

    def examples(chance: np.random.Generator) -> Iterator[Stream]:
        talk: Conversation = []
        for epoch in range(FORMS):
            for item in chance.permutation(2 * len(pairs)).tolist():
                (at, side), tokenizer = divmod(item, 2), text.tokenizer
                direction, source, target = directions[side], pairs[at][side], pairs[at][1 - side]
                request = (
                    REQUESTS[max(0, int(chance.integers(-2, len(REQUESTS))))].format(direction.target_name) + source
                )
                if (item + epoch) % FORMS and at < MOST_DRAFTED:
                    yield example(tokenizer, editing_prompt(direction, source, draft(at, side)), f" {target}\n")
                elif not setup.base.chats:
                    yield example(tokenizer, request, f"\n{target}", ends=True)
                else:  # short ones share a conversation, and so its system message
                    talk += [*question(request), {"role": "assistant", "content": target}]
                    if len(talk) == 2 * TURNS or sum(len(turn["content"]) for turn in talk) > 0.7 * text.length:
                        yield encode_conversation(talk, tokenizer)
                        talk = []

    setup.run.announce("Drafting translations")
    wanted = int(1.3 * part.share * setup.recipe.tokens / text.length) + 8
    sequences = packed(examples(np.random.default_rng(setup.run.seed)), text.tokenizer, text.length, wanted)
    held_out = held_out_sequences(len(sequences), setup.recipe.tokens)
    translator = Translator(*directions).as_json()
    share = part.share * bool(len(sequences))  # where no pair fits the context, the drafts are all that there is
    return [TranslationLoss(share=share, sequences=sequences, held_out=held_out, translator=translator)]


def example(tokenizer: HubTokenizer, prompt: str, answer: str, *, ends: bool = False) -> Stream:
    """With ~id for the tokens that are not learned."""
    given, whole = prompt_ids(tokenizer, prompt), prompt_ids(tokenizer, prompt + answer)
    ids = np.array([*whole, tokenizer.boundary[0]], np.int32)
    ids[: len(given)] = ~ids[: len(given)]
    ids[-1] = ids[-1] if ends else ~ids[-1]
    return ids


def packed(examples: Iterable[Stream], tokenizer: HubTokenizer, length: int, most: int | None = None) -> Stream:
    """(sequences, length + 1), each filled with whole examples. One that is too long for any is left out."""

    def filled() -> Iterator[Stream]:
        waiting = list[Stream]()  # the fullest first
        for ids in (each for each in examples if len(each) <= length + 1):
            at = next((at for at, each in enumerate(waiting) if len(each) + len(ids) <= length + 1), None)
            waiting.append(ids if at is None else np.concatenate([waiting.pop(at), ids]))
            waiting.sort(key=len, reverse=True)
            if len(waiting) > OPEN_SEQUENCES:
                yield waiting.pop(0)
        yield from waiting

    rows = [np.pad(ids, (0, length + 1 - len(ids)), constant_values=~tokenizer.start) for ids in islice(filled(), most)]
    return np.array(rows, np.int32).reshape(-1, length + 1)


def translator_of(prepared: Prepared) -> Translator | None:
    found = (Translator.from_json(loss.translator) for loss in prepared.losses if isinstance(loss, TranslationLoss))
    return next(found, None)


def with_best_ways(model: Pretrained, translator: Translator, pairs: Sequence[Sequence[str]]) -> Translator:
    """By chrF on held-out pairs. The network alone is tried only where its edits gain much."""

    def best(direction: Direction, texts: Sequence[str], references: Sequence[str]) -> Direction:
        def score(each: Direction) -> float:
            return chrf(chrf_counts([found.text for found in translate_lines(model, each, texts)], references).sum(0))

        draft, edited, plain = (replace(direction, way=way) for way in ("draft", "edited", "plain"))
        if (gain := (edits := score(edited)) - score(draft)) <= 0:
            return draft
        return plain if gain > 0.08 and score(plain) > edits else edited

    if not pairs:  # so few teach no network to translate
        return Translator(*(replace(each, way="draft") for each in translator.directions))
    known, new = zip(*pairs, strict=True)
    return Translator(best(translator.into_new, known, new), best(translator.into_known, new, known))
