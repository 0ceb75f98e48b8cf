"""What is measured before a recipe is planned: how the base model reads the user's texts, and how fast."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.backbone import Backbone, linear_layers
from lmgraft.jobs.grafting.material import Material
from lmgraft.jobs.grafting.ngrams import mixture_weight
from lmgraft.jobs.grafting.planning import MOST_PAIRS, Evidence, Speed
from lmgraft.jobs.grafting.recipe import Kind, Recipe
from lmgraft.jobs.grafting.vocabulary import can_change
from lmgraft.models.pretrained import HubTokenizer, Pretrained
from lmgraft.models.smoothing import estimate
from lmgraft.text.conversations import spoken
from lmgraft.text.corpus import Corpus
from lmgraft.text.stream import token_stream
from lmgraft.training.run import Run

SCORED_BYTES, COUNTED_BYTES = 5_000, 500_000  # that the base model and the n-grams are weighed on; that these count
SAMPLED_TEXTS = 500  # of any other kind, for their length
TEMPLATE_TOKENS = 40  # about as many as a chat template adds to a conversation
SHORT_CONTEXT = 128


def sizes(material: Material) -> Evidence:
    """All that is known without the model."""
    split, pairs = material.split, len(material.parallel)
    others: dict[Kind, float] = {"parallel": 30 * pairs, "translation": 150 * pairs}  # roughly
    others |= {"chat": 200 * len(material.conversations), "kept": material.kept.train.size / 4 if material.kept else 0}
    return Evidence(
        other_tokens={kind: size for kind, size in others.items() if size},
        corpus_bytes=split.train.size,
        validation_bytes=split.validation.size,
        tuning_only=material.tuning_only,
        paired_only=material.paired_only,
    )


def gather(base: Pretrained, backbone: Backbone, material: Material, run: Run) -> Evidence:
    tokenizer, split = base.tokenizer, material.split
    must_keep = f"The layers of {base.name} look up each token in tables of their own" * backbone.reads_ids
    unchangeable = f"The tokenizer of {base.name} is no BPE that can spell every byte"
    evidence = replace(
        sizes(material),
        chats=base.chats,
        must_keep=must_keep if can_change(tokenizer.backend) else unchangeable,
        must_stay_tied=backbone.must_stay_tied,
        weight_size=weight_size(base),
        embedding_size=_spread([backbone.base_inputs]),
        head_size=_spread([backbone.base_head]),
        state_norm=backbone(backbone.base_inputs[base.probe], base.probe).float().abs().sum(-1).mean().item(),
    )
    if not split.train.size:
        return evidence
    run.announce("Scoring the base model")
    text, sample = split.validation.sample(SCORED_BYTES).text(), split.train.sample(COUNTED_BYTES, seed=run.seed)
    ids, size = torch.tensor(tokenizer.encode(text)), len(text.encode())
    with backbone.reading(run):
        log_probs = replace(base, overlap=False).log_probs(ids)

    def lengths(texts: Sequence[str]) -> Tensor:
        return torch.tensor([*map(len, tokenizer.encode_all(texts[:: len(texts) // SAMPLED_TEXTS + 1]))]).float()

    others: dict[Kind, float] = {}
    longest = pair_tokens = 0.0
    if material.conversations:
        talks = lengths([*map(spoken, material.conversations)]) + TEMPLATE_TOKENS
        others["chat"], longest = talks.mean().item() * len(material.conversations), talks.quantile(0.99).item()
    if material.kept:
        kept = material.kept.train.sample(COUNTED_BYTES // 10).text()
        others["kept"] = material.kept.train.size * len(tokenizer.encode(kept)) / len(kept.encode())
    if pairs := material.parallel[:MOST_PAIRS]:
        known, new = (lengths(side) for side in zip(*pairs, strict=True))
        others["parallel"] = (new.mean().item() + 2) * len(pairs)
        # Both ways, and mostly with a draft. New tokens will shorten the new language.
        others["translation"] = (2.7 * (known + new).mean().item() + 24) * len(material.parallel)
        longest = max(longest, 1.5 * (known + new.minimum(1.5 * known)).quantile(0.9).item() + 12)
        pair_tokens = (known + new).mean().item()
    return replace(
        evidence,
        bytes_per_token=size / len(ids),
        bytes_per_character=size / len(text),
        bits_per_byte=-log_probs.double().sum().item() / math.log(2) / size,
        base_weight=base_weight(log_probs, ids, tokenizer, sample),
        counted_bytes=sample.size,
        other_tokens=others,
        longest_conversation=round(longest),
        pair_tokens=pair_tokens,
    )


def base_weight(log_probs: Tensor, ids: Tensor, tokenizer: HubTokenizer, corpus: Corpus) -> float:
    """How much the base model knows that the corpus does not. Bits per byte cannot tell: old spelling raises them."""
    counted = estimate(token_stream(corpus, tokenizer), tokenizer.size).probabilities(ids.numpy())
    return mixture_weight(log_probs, torch.from_numpy(counted).log())


def weight_size(base: Pretrained) -> float:
    matrices = [layer.weight for layer in linear_layers(base.network).values() if layer.weight.is_floating_point()]
    return _spread(matrices or [base.network.get_input_embeddings().weight])


def _spread(matrices: Sequence[Tensor]) -> float:
    return torch.stack([each.detach().float().std() for each in matrices]).median().item()


def bits_per_byte(model: Pretrained, text: str, context: int) -> float:
    """In windows that do not overlap, as in training."""
    if not text:
        return math.nan
    log_probs = replace(model, window=context, overlap=False).log_probs(torch.tensor(model.tokenizer.encode(text)))
    return -log_probs.double().sum().item() / math.log(2) / len(text.encode())


def context_gain(model: Pretrained, text: str, context: int) -> float | None:
    """The share of the bits that a long context saves beside a short one."""
    return 1 - bits_per_byte(model, text, context) / bits_per_byte(model, text, SHORT_CONTEXT) if context else None


@torch.no_grad()
def rounding_cost(base: Pretrained, backbone: Backbone, run: Run) -> float:
    """Nats a token between the predictions in the run's precision and in that of the weights, on English text."""
    text = sample_path("en.txt").read_text(encoding="utf-8")[:1000]
    ids = torch.tensor([[base.tokenizer.start, *base.tokenizer.encode(text)]], device=run.device)
    ids = ids[:, : min(SHORT_CONTEXT, base.positions)]
    with run.autocast():
        rounded = backbone(backbone.base_inputs[ids], ids)
    found, exact = (
        backbone.capped(functional.linear(hidden[0].float(), backbone.base_head)).log_softmax(-1)
        for hidden in (rounded, backbone(backbone.base_inputs[ids], ids))
    )
    return functional.kl_div(found, exact, reduction="batchmean", log_target=True).item()


@torch.enable_grad()
def measure_speed(base: Pretrained, backbone: Backbone, material: Material, recipe: Recipe, run: Run) -> Speed:
    """From the parts of a training step on one micro-batch, with a learning rate of zero."""
    run.announce("Timing a step")
    length, sequences = min(recipe.context, 256), recipe.batch_size // run.world.size // recipe.gradient_accumulation
    most = 1 if recipe.gradient_checkpointing else (512 if run.device.type == "cpu" else 8192) // length
    ids = torch.randint(base.tokenizer.size // 2, (min(most, sequences * recipe.context // length), length))
    ids, head = ids.to(run.device), nn.Parameter(backbone.base_head[:2048].float().clone())
    weights = [layer.weight for layer in linear_layers(base.network).values()] * (recipe.backbone == "full")
    optimizer = torch.optim.AdamW([head, *weights], lr=0, fused=True)
    inputs, outputs = backbone.base_inputs[ids].float().requires_grad_(), list[Tensor]()

    def logits() -> None:
        found = functional.linear(outputs[0].detach().flatten(0, 1).requires_grad_(), head).float()
        with torch.no_grad():
            soft = functional.linear(outputs[0].flatten(0, 1), head).float().softmax(-1)
        functional.cross_entropy(found, soft).backward()

    def step() -> None:
        nn.utils.clip_grad_norm_([head, *weights], 1)
        if all(each.grad is not None and each.grad.isfinite().all() for each in weights[:1]):
            optimizer.step()

    def timed(work: Callable[[], object]) -> float:
        started = time.perf_counter()
        with run.autocast():
            work()
        head[0, 0].item()  # a GPU must have finished
        return time.perf_counter() - started

    for weight in weights:
        weight.requires_grad_(True)
    works = lambda: outputs.insert(0, backbone(inputs, ids)), lambda: outputs[0].float().mean().backward(), logits
    forward, backward, scoring = map(min, *([*map(timed, works)] for _ in range(2)))
    # Memory that is touched for the first time can make a forward pass look slower than its arithmetic allows.
    forward, stepping = min(forward, backward / (1.7 if weights else 1)), min(timed(step), timed(step))
    for weight in weights:
        weight.requires_grad_(False).grad = None
    lines = list(material.split.validation.lines())
    return Speed(
        forward=forward / ids.numel(),
        backward=backward / ids.numel(),
        logit=scoring / ids.numel() / len(head),
        step=stepping,
        byte=timed(lambda: base.tokenizer.encode_all(lines)) / material.split.validation.size,
    )
