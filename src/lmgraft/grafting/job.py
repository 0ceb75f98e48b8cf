"""A transfer from start to end, in memory."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from lmgraft.errors import require
from lmgraft.evaluation.bits import score
from lmgraft.grafting.attach import attach_guided, attach_plainly
from lmgraft.grafting.choice import Evidence, choose_core, choose_vocabulary
from lmgraft.grafting.core import find_core
from lmgraft.grafting.lessons import Lessons, parameter_groups
from lmgraft.grafting.options import TransferOptions
from lmgraft.grafting.pilot import fit_pilot
from lmgraft.grafting.special_tokens import configured_ids
from lmgraft.grafting.vocabulary import Vocabulary, can_change, fit_vocabulary, move_token_ids
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.report.outcome import CurvePoint, Plan, Training
from lmgraft.text.corpus import Split
from lmgraft.text.stream import token_stream
from lmgraft.training import recurrent
from lmgraft.training.batches import Windows
from lmgraft.training.loop import Schedule, fit
from lmgraft.training.run import Run

CONTEXT = 256
CPU_BATCH, GPU_BATCH = 512, 4096  # tokens
GUIDED = 0.15, 6  # the pilot's share of the budget, and the most passes over the corpus
UNGUIDED = 0.03, 3
VOCABULARY_SAMPLE = 30_000_000  # bytes
PROBE_TOKENS = 64


@dataclass(frozen=True, kw_only=True)
class Transferred:
    model: Pretrained
    probe: Tensor  # a few tokens, and what the graft made of them before it was folded
    probe_log_probs: Tensor
    plan: Plan
    training: Training


def transfer(source: Pretrained, split: Split, options: TransferOptions, run: Run) -> Transferred:
    """The source's network is changed in place, and becomes the result's."""
    torch.manual_seed(run.seed)
    context = options.context or min(CONTEXT, source.positions)
    require(context <= source.positions, "--context", context, f"at most {source.positions} for {source.name}")
    core = find_core(source)
    core.tune(context)

    rows = options.batch_size or max(1, (CPU_BATCH if run.device.type == "cpu" else GPU_BATCH) // context)

    run.announce("Scoring the untouched model")
    evidence = _gather_evidence(replace(source, window=context, overlap=False), split, rows * context, run)
    choice = choose_vocabulary(evidence, options)
    run.announce("Fitting the vocabulary")
    sample = split.train.sample(VOCABULARY_SAMPLE, seed=run.seed)
    configs = source.network.config, source.network.generation_config
    protected = configured_ids(*configs)
    vocabulary = fit_vocabulary(
        source.tokenizer.backend, sample.lines(), mode=choice.mode, size=choice.size, protected=protected
    )
    tokenizer = _tokenizer(source, vocabulary)
    train = token_stream(split.train, tokenizer)
    validation = torch.tensor([tokenizer.start, *tokenizer.encode(split.validation.text())])

    pilot_share, passes = GUIDED if choice.guided else UNGUIDED
    pilot = fit_pilot(train, validation, tokenizer.size, run.share(pilot_share, pace=recurrent.PACE))
    run.announce("Fitting the translation layers")
    if choice.guided and not core.must_stay_tied:
        graft = attach_guided(core, vocabulary, pilot, train, validation, context, run)
    else:
        graft = attach_plainly(core, vocabulary, pilot)

    core_mode = choose_core(source.network.num_parameters(), options.core)
    groups = parameter_groups(graft, core.unfreeze(core_mode), guided=choice.guided, chosen_rate=options.learning_rate)
    lessons = Lessons(
        graft, pilot, validation, validation_bytes=split.validation.size, context=context, guided=choice.guided
    )
    batches = Windows(train, rows=rows, length=context, seed=run.seed)
    schedule = Schedule(stage="Training", groups=groups, passes=passes)
    history = fit(graft, batches, lessons.loss, validate=lessons.validate, schedule=schedule, run=run)

    probe = validation[: min(PROBE_TOKENS, source.positions // 2) + 1]
    probe_log_probs = graft.log_probs(probe.to(run.device)).cpu()
    for config in configs:
        move_token_ids(config, vocabulary)
    steps = history.points[-1].step
    return Transferred(
        model=replace(source, network=graft.fold(), tokenizer=tokenizer),
        probe=probe[1:],
        probe_log_probs=probe_log_probs,
        plan=Plan(
            vocabulary=choice.mode,
            reason=choice.reason,
            vocabulary_size=tokenizer.size,
            source_vocabulary_size=source.tokenizer.size,
            core=core_mode,
            context=batches.length,
            batch_size=batches.rows,
            learning_rate=groups[0].learning_rate,
            device=str(run.device),
            precision="bf16" if run.precision == torch.bfloat16 else "fp32",
        ),
        training=Training(
            steps=steps,
            tokens=steps * batches.rows * batches.length,
            stop=history.stop,
            curve=[CurvePoint(step=p.step, seconds=p.seconds, bits_per_byte=p.validation) for p in history.points],
            untouched_bits_per_byte=evidence.bits_per_byte,
            bits_per_byte=history.best.validation,
            fell_back=False,
        ),
    )


def fall_back(transferred: Transferred, source: Pretrained) -> Transferred:
    """The untouched `source` in place of a result that is worse, with the record of what was tried."""
    vocabulary = fit_vocabulary(source.tokenizer.backend, [], mode="keep", size=0)
    model = replace(source, tokenizer=_tokenizer(source, vocabulary))
    probe = torch.tensor(model.tokenizer.encode(transferred.model.tokenizer.decode(transferred.probe.tolist())))
    plan, training = transferred.plan, transferred.training
    reason = f"First choice, {plan.vocabulary}: {plan.reason} That did not beat the untouched model."
    return Transferred(
        model=model,
        probe=probe,
        probe_log_probs=model.log_probs(probe),
        plan=replace(plan, vocabulary="keep", vocabulary_size=model.tokenizer.size, reason=reason),
        training=replace(training, bits_per_byte=training.untouched_bits_per_byte, fell_back=True),
    )


def _gather_evidence(source: Pretrained, split: Split, tokens_a_step: int, run: Run) -> Evidence:
    text, before = split.validation.text(), run.seconds_used
    untouched = score(source, text)
    steps: float | None = run.steps
    if steps is None and (left := run.seconds_left) is not None:
        # A step costs three times the scoring of its tokens in fp32, and bf16 is chosen where it wins that back.
        cost = (run.seconds_used - before) / untouched.tokens * (1 if run.precision == torch.bfloat16 else 3)
        steps = left / (cost * tokens_a_step)
    return Evidence(
        corpus_bytes=split.train.size,
        bits_per_byte=untouched.bits_per_byte,
        bytes_per_token=untouched.bytes / untouched.tokens,
        bytes_per_character=untouched.bytes / len(text),
        steps=steps,
        chat=source.tokenizer.backend.chat_template is not None,
        changeable=can_change(source.tokenizer.backend),
    )


def _tokenizer(source: Pretrained, vocabulary: Vocabulary) -> HubTokenizer:
    return HubTokenizer(vocabulary.tokenizer, tuple(vocabulary.moved[end] for end in source.tokenizer.ends))
