"""What must hold for every architecture: it scores and transfers rightly, or is refused before training with a cause.

The reference is the architecture's own class in transformers, on one unpadded sequence.
"""

import math
import re
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from unittest.mock import patch

import torch
import transformers
from torch.nn import functional

from lmgraft import InputError, TransferOptions, load_model, read_corpus, transfer
from lmgraft.evaluation.batched import Scored, log_likelihoods, sentence_vectors
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting import transfer as steps
from lmgraft.jobs.grafting.objective import Objective
from lmgraft.jobs.grafting.start import head

CONTEXT = 24  # past the tiny models' sliding windows
OPTIONS = TransferOptions(steps=2, context=CONTEXT, batch_size=8, device="cpu", precision="fp32")
WAYS = {
    "lora": {"core": "lora", "vocabulary": "extend", "gradient_checkpointing": True},
    "full": {"core": "full", "vocabulary": "replace"},
}
TRANSFERS, KEEPS = "Transfers", "Transfers, and keeps its vocabulary"


def write_texts(folder: Path) -> Path:
    """The corpus, with a few translations beside it."""
    pairs = sample_path("en-da.test.tsv").read_text("utf-8").splitlines(keepends=True)
    (folder / "pairs.tsv").write_text("".join(pairs[:12]), "utf-8")
    (corpus := folder / "danish.txt").write_text(sample_path("da.train.txt").read_text("utf-8")[:11_000], "utf-8")
    return corpus


def check(folder: Path, corpus: Path, out: Path, way: str = "lora") -> str:
    """What becomes of the model. A fault raises."""
    try:
        model = load_model(folder, device="cpu")
    except InputError as error:
        return f"Refused: it {_cause(error, folder)}"
    if way == "lora":
        check_scores(model)
    options = replace(OPTIONS, parallel=corpus.with_name("pairs.tsv") if way == "lora" else (), **WAYS[way])
    for vocabulary in (options.vocabulary, "keep"):
        with _watching_training() as train:
            try:
                result = transfer(
                    folder, corpus, out=out, options=replace(options, vocabulary=vocabulary), report=False
                )
            except InputError as error:
                if train.called:
                    raise
                if "must keep its vocabulary" in str(error):
                    continue
                return f"Only scored: {_cause(error, folder).removeprefix('cannot be transferred, as ')}"
        _check_saved(model.network, result, corpus)
        return KEEPS if vocabulary == "keep" else TRANSFERS
    raise AssertionError("it cannot even keep its vocabulary")


@contextmanager
def _watching_training():
    """The last weights are kept: two steps may not improve a random model, and the source's would then be saved."""
    validate, calls, step = Objective.validate, count(), torch.optim.AdamW.step

    def step_on_gradients(optimizer):
        assert all(each.grad is not None for group in optimizer.param_groups for each in group["params"]), "DDP waits"
        step(optimizer)

    with (
        patch.object(torch.optim.AdamW, "step", step_on_gradients),
        patch.object(head, "FEWEST_STATES", 256),  # this only saves time
        patch.object(Objective, "validate", lambda self: validate(self)._replace(penalty=-1e3 * next(calls))),
        patch.object(steps, "train", wraps=steps.train) as train,
    ):
        yield train


def _cause(error: InputError, folder: Path) -> str:
    cause, way_out = str(error).removeprefix(f"{folder} ").rsplit("; ", 1)
    assert way_out, error
    assert "\n" not in str(error), error
    return re.sub(r" \(.*\)|a \S+ model, ", "", cause)


@torch.no_grad()
def _log_probs(network, ids):
    return network(input_ids=ids, use_cache=False).logits.float().log_softmax(-1)


def check_scores(model):
    texts = torch.randint(40, 400, (2, CONTEXT), generator=torch.Generator().manual_seed(0))
    texts[:, 0] = model.tokenizer.start
    alone = [_log_probs(model.network, ids[None, :-1])[0] for ids in texts]

    def require(what, found, expected):
        assert (gap := (found - expected).abs().max()) < 2e-3, f"{what} is off by {gap:.2g} nats"

    require("a text's score", model.log_probs(texts[0, 1:]), alone[0].gather(1, texts[0, 1:, None])[:, 0])
    rows = [Scored(texts[0].tolist(), range(1, CONTEXT)), Scored(texts[1, :7].tolist(), range(1, 7))]
    short = _log_probs(model.network, texts[1:, :6])[0]
    expected = [
        -functional.nll_loss(each, torch.tensor(row.ids[1:]), reduction="sum")
        for each, row in zip((alone[0], short), rows, strict=True)
    ]
    require("a padded batch", log_likelihoods(model, rows), torch.stack(expected))
    assert sentence_vectors(model, ["One.", "And another one."]).shape[0] == 2

    # Writing: a prompt, single tokens, rows that change places, and several tokens at once.
    state, order, done = None, [0, 1], 0
    for end in (14, 15, 16, 17, 18, 21, 22):
        if end == 17:
            state, order = state.select(torch.tensor([1, 1, 0])), [1, 1, 0]
        found, state = model.step(texts[order, done:end], state)
        wanted = torch.stack([alone[row][end - 1, : model.tokenizer.size].log_softmax(-1) for row in order])
        require(f"writing up to token {end}", found, wanted)
        done = end


def _check_saved(source, result, corpus):
    saved, found = type(source).from_pretrained(result.out, output_loading_info=True)
    assert not found["missing_keys"], found
    assert not found["unexpected_keys"], found
    before = dict(source.named_parameters())
    inner = {name: each for name, each in saved.named_parameters() if each.ndim == 2 and len(each) < 300}
    changed = [name for name, each in inner.items() if not torch.equal(each, before[name])]
    assert changed, "the backbone did not train"
    assert not [name for name in changed if re.search("vis(ion|ual)|audio|projector", name)], (
        "it trained more than text"
    )

    tokenizer = transformers.AutoTokenizer.from_pretrained(result.out)
    text = read_corpus(corpus).split().validation.text()
    ids = torch.tensor([tokenizer.eos_token_id, *tokenizer(text, add_special_tokens=False).input_ids])
    ends = [*range(CONTEXT + 1, len(ids), CONTEXT), len(ids)]
    windows = torch.stack([ids[end - CONTEXT - 1 : end] for end in ends])
    scores = _log_probs(saved, windows[:, :-1])[..., : len(tokenizer)].log_softmax(-1).gather(2, windows[:, 1:, None])
    nats = -scores[:-1].sum() - scores[-1, ends[-2] - ends[-1] :].sum()
    bits, trained = nats.item() / math.log(2) / len(text.encode()), result.training.bits_per_byte
    assert abs(bits / trained - 1) < 1e-4, (
        f"the folder scores {bits:.4f} bits per byte, and training said {trained:.4f}"
    )
