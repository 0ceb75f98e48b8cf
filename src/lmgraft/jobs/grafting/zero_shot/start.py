"""A graft from word vectors and a dictionary, in closed form."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.core import Core
from lmgraft.jobs.grafting.graft import Embeddings, Graft, WhitenedHead
from lmgraft.jobs.grafting.start.whitening import whiten
from lmgraft.jobs.grafting.zero_shot.calibration import calibrate, discourage_blank_lines, token_kinds
from lmgraft.jobs.grafting.zero_shot.gloss import gloss
from lmgraft.jobs.grafting.zero_shot.phrases import Read, read_phrases, source_phrases
from lmgraft.jobs.grafting.zero_shot.rows import Phrased, input_rows, output_rows
from lmgraft.jobs.grafting.zero_shot.source_language import USUAL
from lmgraft.jobs.grafting.zero_shot.wording import Wording
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.stream import Stream
from lmgraft.training.batches import Windows
from lmgraft.training.run import Run

STATES_PER_DIMENSION = 8
FEWEST_STATES = 2048
LENGTH = 128  # tokens of the sequences that the head is calibrated on
GUESS_WEIGHT = 20_000  # tokens of a corpus that count as much as the guess from the word list


@dataclass(frozen=True, kw_only=True, eq=False)
class Start:
    graft: Graft
    frequencies: Tensor  # (vocabulary,)
    probe: Tensor  # the start token, and others that the graft may meet


def require_own_head(source: Pretrained, core: Core) -> None:
    if core.reads_ids:
        raise InputError(
            f"the layers of {source.name} look up its own tokens, so --vectors cannot help it; use another."
        )
    if core.must_stay_tied:
        raise InputError(
            f"{source.name} cannot have a head apart from its input rows, which a start from word vectors needs; "
            "use a model of the GPT-2, Llama, Qwen or GPT-NeoX family."
        )


@torch.no_grad()
def start_from_words(
    source: Pretrained,
    core: Core,
    wording: Wording,
    run: Run,
    corpus: Stream | None = None,
    slots: Tensor | None = None,
) -> Start:
    """A `corpus`'s counts and hidden states take the place of guesses. Tokens of one slot will share a correction."""
    tokens, bridge = wording.tokens, wording.bridge

    def read(rows: Tensor) -> Tensor:
        with run.autocast():
            parts = rows.split(max(1, 1024 // rows.shape[1]))
            return torch.cat([core(part.to(run.device)).float().cpu() for part in parts])

    embedding = core.network.get_input_embeddings().weight.float().cpu()
    head = core.network.get_output_embeddings().weight.float().cpu()
    phrased = _phrased(wording, embedding, read, source.tokenizer.start)
    inputs, into = input_rows(embedding, tokens, phrased, bridge.words, bridge.lexicon, bridge.language)
    outputs, out_of = output_rows(head, tokens, phrased, bridge.words, bridge.lexicon, bridge.language)

    run.announce("Calibrating the head")
    wanted, frequencies = max(FEWEST_STATES, STATES_PER_DIMENSION * embedding.shape[1]), wording.shares
    if corpus is None:
        corpus = _stand_in(wording, wanted + LENGTH, run.seed)
    else:
        counts = torch.from_numpy(np.bincount(corpus, minlength=len(frequencies)))
        frequencies = (counts + GUESS_WEIGHT * frequencies) / (len(corpus) + GUESS_WEIGHT)
    length = min(LENGTH, source.positions)
    sample = Windows(corpus, batch_size=wanted // length, length=length, seed=run.seed)[0]
    states = read(inputs[sample.inputs]).flatten(0, 1)
    whitening, colouring = whiten(states)
    white = states @ whitening
    mean = white.mean(0)
    constant = mean / mean.square().sum()
    # Without its part along the mean state, a row has no bias of its own.
    colouring -= torch.outer(colouring @ mean, constant)
    centred = white - torch.outer(white @ constant, mean)
    outputs = outputs @ colouring
    discourage_blank_lines(outputs, tokens, centred, sample.inputs.flatten())
    outputs, bias = calibrate(outputs, frequencies, token_kinds(tokens), centred, sample.targets.flatten())
    outputs.addr_(bias - frequencies @ bias - outputs @ mean, constant)

    entries = (tokens.entries + 1) * (tokens.whole > 0.5)  # a piece of a word has the first row, of zeros
    table = torch.cat([torch.zeros_like(bridge.words.table[:1]), bridge.words.table])
    shared = torch.zeros_like(entries) if slots is None else slots

    def rows(final: Tensor, translation: Tensor) -> Embeddings:
        """The same rows as E · T and a remainder, so that training T moves the words that a corpus lacks too."""
        parts = final.addmm_(table[entries], translation, alpha=-1), shared, table, entries, translation
        return Embeddings(*(part.to(run.device) for part in parts))

    white_head = WhitenedHead(rows(outputs, out_of @ colouring), whitening.to(run.device), constant.to(run.device))
    graft = Graft(core, rows(inputs, into), white_head)
    probe = functional.pad(sample.ids[0], (1, 0), value=wording.tokenizer.start)
    return Start(graft=graft, frequencies=frequencies.to(run.device), probe=probe)


def _phrased(wording: Wording, embedding: Tensor, read: Read, start: int) -> Phrased:
    tokens, bridge, forms = wording.tokens, wording.bridge, wording.bridge.language.forms
    phrases = source_phrases(bridge.pairs, wording.facts.expressions, bridge.words, bridge.lexicon, bridge.language)
    places = {target: place for place, target in enumerate(phrases)}
    spelt = [forms[phrase, USUAL].tolist() for phrase, _ in phrases.values()]
    rows = read_phrases(spelt, embedding, read, start, bridge.language) if phrases else embedding[:0]
    named = (text.removeprefix(" ").lower() for text in tokens.texts)
    found = {token: target for token, target in enumerate(named) if target in phrases}
    at = torch.tensor(list(found), dtype=torch.long)
    return Phrased(
        tokens=at,
        sources=[
            [int(forms[phrases[target][0][0], tokens.forms[token]]), *spelt[places[target]][1:]]
            for token, target in found.items()
        ],
        weights=tokens.whole[at] * torch.tensor([phrases[target][1] for target in found.values()]),
        rows=rows[[places[target] for target in found.values()]],
    )


def _stand_in(wording: Wording, wanted: int, seed: int) -> Stream:
    bridge, ids = wording.bridge, list[int]()
    texts = gloss(bridge.language, bridge.lexicon, bridge.words, wording.unlisted, seed=seed)
    while len(ids) <= wanted:
        ids += wording.tokenizer.encode("".join(islice(texts, 8)))
    return np.array(ids, np.int32)
