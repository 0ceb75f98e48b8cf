"""What comes before training, and is done once however many processes train: vocabulary, tokens, teacher and graft."""

from dataclasses import asdict, replace
from itertools import chain
from typing import Any

import numpy as np
import torch

from lmgraft.decoding.chat import require_template
from lmgraft.evaluation.bits import score
from lmgraft.jobs.grafting.attach import attach_guided, attach_plainly
from lmgraft.jobs.grafting.choice import FEWEST_STEPS, Evidence, choose_vocabulary
from lmgraft.jobs.grafting.footprint import Layout
from lmgraft.jobs.grafting.initialisations import first_rows
from lmgraft.jobs.grafting.losses.chat import ChatLoss, chat_rows, rehearse, unmarked
from lmgraft.jobs.grafting.losses.distillation import DistillationLoss
from lmgraft.jobs.grafting.losses.text import TextLoss
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.prepared import Prepared, Setup
from lmgraft.jobs.grafting.special_tokens import configured_ids
from lmgraft.jobs.grafting.teacher import fit_teacher, teacher_run
from lmgraft.jobs.grafting.vocabulary import can_change, fit_vocabulary, target_tokenizer
from lmgraft.jobs.grafting.zero_shot.start import require_own_head, start_from_words
from lmgraft.jobs.grafting.zero_shot.wording import fit_wording
from lmgraft.models.pretrained import Pretrained
from lmgraft.text.stream import Stream, excerpt, write_stream
from lmgraft.training.run import Run

VOCABULARY_SAMPLE = 20_000_000  # bytes
TEACHER_SAMPLE = 8_000_000  # tokens
REHEARSAL_SHARE = 0.06  # of the rows
TOKENISING = "Tokenising the corpus"


def gather_evidence(source: Pretrained, material: Material, layout: Layout, run: Run) -> Evidence:
    if material.conversations:
        require_template(source.tokenizer, source.name)
    run.announce("Scoring the untouched model")
    text, before = material.split.validation.text(), run.seconds_used
    untouched = score(replace(source, window=layout.context, overlap=False), text)
    steps: float | None = run.steps
    if steps is None and (left := run.seconds_left) is not None:
        # A step costs three times the scoring of its tokens, and bf16 is chosen where it wins that back from fp32.
        cost = (run.seconds_used - before) / untouched.tokens * (3 if run.precision == layout.weights else 1)
        steps = left / (cost * layout.context * layout.batch_size / run.world.size)
    return Evidence(
        corpus_bytes=material.split.train.size,
        bits_per_byte=untouched.bits_per_byte,
        bytes_per_token=untouched.bytes / untouched.tokens,
        bytes_per_character=untouched.bytes / len(text),
        steps=steps,
        tokens_a_step=layout.context * layout.batch_size,
        chat=source.tokenizer.backend.chat_template is not None,
        changeable=can_change(source.tokenizer.backend),
    )


def prepare(setup: Setup, evidence: Evidence, run: Run) -> Prepared:
    """The source stays as it is."""
    source, core, material, options = setup.source, setup.core, setup.material, setup.options
    context, folder = setup.layout.context, setup.folder
    torch.manual_seed(run.seed)
    words = material.words if options.init == "mean" else None  # WECHSEL has its own use for them
    if words:
        require_own_head(source, core)
    split, choice = material.split, choose_vocabulary(evidence, options)
    conversations, chat_share = material.conversations, options.chat_share
    if evidence.chat and not conversations and material.questions and not evidence.fewer_steps_than(FEWEST_STEPS):
        run.announce("Collecting the model's own replies")
        conversations, chat_share = rehearse(source, material.questions, run.seed), REHEARSAL_SHARE

    lines = [] if choice.mode == "keep" else _vocabulary_sample(material, options.keep_share, run.seed)
    wording = fit_wording(source, words, list(lines), choice, options, run) if words else None
    if wording:
        vocabulary = wording.vocabulary
    else:
        run.announce("Fitting the vocabulary")
        protected = configured_ids(source.network.config, source.network.generation_config)
        backend = source.tokenizer.backend
        vocabulary = fit_vocabulary(backend, lines, mode=choice.mode, size=choice.size, protected=protected)
    run.announce(TOKENISING)
    tokenizer = target_tokenizer(source, vocabulary)
    corpus = write_stream(split.train, tokenizer, folder / "corpus.tokens")
    kept = write_stream(material.kept.train, tokenizer, folder / "kept.tokens") if material.kept else None
    validation = torch.tensor([tokenizer.start, *tokenizer.encode(split.validation.text())])
    length = min(context, len(corpus) - 1)
    chat = chat_rows(conversations, tokenizer, length) if conversations else np.zeros((0, length + 1), np.int32)
    kept_share, chat_share = options.keep_share if material.kept else 0, chat_share if len(chat) else 0
    mixture = _mixture(corpus, [(kept, kept_share), (unmarked(chat.ravel()), chat_share)])
    bases = [] if wording else first_rows(options.init, source, vocabulary, material, run)
    teacher = fit_teacher(mixture, validation, tokenizer.size, teacher_run(run, len(mixture), choice))
    run.announce("Fitting the translation layers")
    if wording:
        start = start_from_words(source, core, wording, run, mixture, teacher.slots)
        graft, teacher = start.graft, replace(teacher, frequencies=start.frequencies)
    elif choice.guided and not core.must_stay_tied:
        graft = attach_guided(core, vocabulary, bases, teacher, mixture, validation, context, run)
    else:
        graft = attach_plainly(core, bases, teacher)
    text: dict[str, Any] = {"length": length, "seed": run.seed}
    own = text | {"stream": corpus, "share": 1 - kept_share - chat_share}
    return Prepared(
        choice=choice,
        vocabulary=vocabulary,
        inputs=graft.inputs,
        head=graft.head,
        losses=[
            DistillationLoss(**own, teacher=teacher, weight=torch.zeros(())) if choice.guided else TextLoss(**own),
            *([TextLoss(**text, stream=kept, share=kept_share)] if kept is not None else []),
            *(
                [ChatLoss(sequences=np.random.default_rng(run.seed).permutation(chat), share=chat_share)]
                * bool(chat_share)
            ),
        ],
        frequencies=teacher.frequencies,
        validation=validation,
        validation_bytes=split.validation.size,
        untouched_bits_per_byte=evidence.bits_per_byte,
        kept_share=kept_share,
        chat_share=chat_share,
        words=asdict(wording.facts) if wording else None,
    )


def _vocabulary_sample(material: Material, keep_share: float, seed: int) -> chain[str]:
    """Kept text has its share here too, or a new vocabulary would spell the source language letter by letter."""
    sample = material.split.train.sample(VOCABULARY_SAMPLE, seed=seed)
    wanted = round(sample.size * min(1, keep_share / (1 - keep_share)))
    return chain(sample.lines(), material.kept.train.sample(wanted, seed=seed).lines() if material.kept else ())


def _mixture(corpus: Stream, others: list[tuple[Stream | None, float]]) -> Stream:
    """The teacher's text: a sample of each kind, at most in its share."""
    sample = excerpt(corpus, TEACHER_SAMPLE)
    whole = len(sample) / (1 - sum(share for _, share in others))
    return np.concatenate([sample, *(excerpt(ids, round(share * whole)) for ids, share in others if ids is not None)])
