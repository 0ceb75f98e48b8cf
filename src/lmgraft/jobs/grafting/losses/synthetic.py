"""Text that the model makes for the last stage of its own training, once it has learned to translate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import ClassVar

import numpy as np

from lmgraft.decoding.chat import encode_conversation, question, reply_to
from lmgraft.decoding.options import GenerateOptions
from lmgraft.decoding.translating import editing_prompt, translate_lines
from lmgraft.evaluation.omissions import lost_names, lost_numbers
from lmgraft.evaluation.translation import chrf, chrf_counts
from lmgraft.jobs.grafting.evidence import TEMPLATE_TOKENS
from lmgraft.jobs.grafting.losses.prediction import Sequences
from lmgraft.jobs.grafting.losses.replay import own_conversations
from lmgraft.jobs.grafting.losses.translation import example, packed
from lmgraft.jobs.grafting.planning import MOST_REPEATS
from lmgraft.jobs.grafting.recipe import Part
from lmgraft.jobs.grafting.setup import Setup
from lmgraft.jobs.grafting.tokenised import Tokenised
from lmgraft.models.pretrained import Pretrained
from lmgraft.models.translator import Direction, Translator
from lmgraft.text.languages import ENGLISH
from lmgraft.text.sentences import sentences_of
from lmgraft.text.stream import Stream

SHORTEST, LONGEST = 20, 300  # characters, of a sentence of the corpus
ROUND_TRIP = 0.5  # the chrF that a text must keep
SURVIVING, PASSAGES = 0.6, 0.2  # about the share of conversations that do; and that of instructions for real passages
BYTES_A_TOKEN = 3
ASKING = 'Write the one question that this text answers, and nothing else:\n\n"{}"'


@dataclass(frozen=True, kw_only=True, eq=False)
class SyntheticLoss(Sequences):
    late: ClassVar[bool] = True
    sequences: Stream = field(default_factory=lambda: np.zeros((0, 1), np.int32))
    passages: list[str]  # of the corpus
    expected: float  # the fewest sequences that can fill its share

    def made(self, model: Pretrained, translator: Translator, length: int) -> Stream:
        return packed(self.examples(model, translator), model.tokenizer, length)

    def examples(self, model: Pretrained, translator: Translator) -> Iterator[Stream]:
        """Back-translation (Sennrich et al. 2016), with a tag on the synthetic side (Caswell et al. 2019)."""
        tagged = replace(translator.into_new, source_name=f"Rough {translator.into_new.source_name}")
        for passage, source in zip(self.passages, _sound(model, translator.into_known, self.passages), strict=True):
            if source:
                yield example(
                    model.tokenizer, editing_prompt(tagged, source, tagged.table.draft(source)), f" {passage}\n"
                )


@dataclass(frozen=True, kw_only=True, eq=False)
class InstructionsLoss(SyntheticLoss):
    prompts: list[str]  # in the known language
    replies: list[str]  # the base model's

    def examples(self, model: Pretrained, translator: Translator) -> Iterator[Stream]:
        """Those in translation, and prompts for which a passage is the reply (MURI, Köksal et al. 2024)."""
        meanings = _sound(model, translator.into_known, self.passages)
        passages = {meaning: passage for meaning, passage in zip(meanings, self.passages, strict=True) if meaning}
        asked = [question(ASKING.format(meaning)) for meaning in passages]
        written = reply_to(model, asked, GenerateOptions(temperature=0, max_tokens=40)) if asked else []
        questions = [each.text.strip('"') if each.text.strip('"').endswith("?") else "" for each in written]
        prompts = _round_trip(model, translator, [*self.prompts, *questions])
        wanted = [reply if prompt else "" for prompt, reply in zip(prompts, self.replies, strict=False)]
        talks = list(zip(prompts, [*_round_trip(model, translator, wanted), *passages.values()], strict=True))
        for at in np.random.default_rng(0).permutation(len(talks)):
            if all(talks[at]):
                talk = [*question(talks[at][0]), {"role": "assistant", "content": talks[at][1]}]
                yield encode_conversation(talk, model.tokenizer)


def back_translation_loss(setup: Setup, text: Tokenised, part: Part) -> list[SyntheticLoss]:
    passages = _passages(setup, part.share * setup.recipe.tokens / max(1, part.repeats) / 3)
    return [SyntheticLoss(share=part.share, passages=passages, expected=_fewest(setup, text, part))] * bool(passages)


def instructions_loss(setup: Setup, text: Tokenised, part: Part) -> list[InstructionsLoss]:
    setup.run.announce("Collecting the model's replies to translate")
    bilingual, tokens = setup.material.bilingual, part.share * setup.recipe.tokens / max(1, part.repeats)
    assert bilingual
    passages = [] if setup.material.paired_only else _passages(setup, PASSAGES * tokens / 3)
    questions = setup.material.questions
    if bilingual.known != ENGLISH:
        questions = list(islice((each for each, _ in bilingual.train if each.endswith("?")), 200)) or questions
    longest = max(32, text.length // 8)  # short replies survive
    count = max(8, round(tokens / SURVIVING / (TEMPLATE_TOKENS + 2 * longest)))
    talks = list(islice(own_conversations(setup, questions, count, longest=longest, temperature=0), count))
    prompts, replies = [talk[0]["content"] for talk in talks], [_whole_sentences(talk[1]["content"]) for talk in talks]
    fewest = _fewest(setup, text, part)
    return [InstructionsLoss(share=part.share, passages=passages, expected=fewest, prompts=prompts, replies=replies)]


def _fewest(setup: Setup, text: Tokenised, part: Part) -> float:
    return max(1, part.share * setup.recipe.tokens / text.length / MOST_REPEATS)


def _passages(setup: Setup, tokens: float) -> list[str]:
    """Sentences of the corpus that have no translation yet."""
    assert setup.material.bilingual
    paired, found, left = {new for _, new in setup.material.bilingual.train}, [], tokens * BYTES_A_TOKEN
    lines = setup.material.split.train.sample(max(10**5, round(10 * left)), seed=setup.run.seed).lines()
    sentences = list(dict.fromkeys(each for line in lines if line not in paired for each in sentences_of(line)))
    for at in np.random.default_rng(setup.run.seed).permutation(len(sentences)):
        if left > 0 and SHORTEST <= len(sentence := sentences[at]) <= LONGEST and sentence not in paired:
            found.append(sentence)
            left -= len(sentence.encode())
    return found


def _whole_sentences(reply: str) -> str:
    """Those of its first paragraph. The last may have been cut off."""
    sentences = sentences_of(reply.partition("\n")[0])
    return " ".join(each for each in sentences if each.rstrip('")').endswith((".", "!", "?", "。")))


def _sound(model: Pretrained, direction: Direction, texts: Sequence[str]) -> list[str]:
    """Their translations, with "" for one that loops, or loses a number or a name."""
    return [
        "" if each.looped or lost_numbers(text, each.text) or lost_names(direction, text, each.text) else each.text
        for text, each in zip(texts, translate_lines(model, direction, texts), strict=True)
    ]


def _round_trip(model: Pretrained, translator: Translator, texts: Sequence[str]) -> list[str]:
    """Into the new language, with "" for one that does not come back, or only because its words were copied."""
    found = _sound(model, translator.into_new, texts)
    back, copied = (chrf_counts(each, texts) for each in (list(map(translator.into_known.table.draft, found)), found))
    return [
        each if each and chrf(there) >= max(ROUND_TRIP, chrf(stayed) + 0.15) else ""
        for each, there, stayed in zip(found, back, copied, strict=True)
    ]
