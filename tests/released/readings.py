"""What is read in each thing that `make.py` saves, through the public names alone. Each runs in their folder."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import torch

import lmgraft

MODELS = ["transfer", "zero-shot", "feedforward", "lstm", "transformer", "poet"]
MODELS += [f"ngram-{unit}" for unit in ("bpe", "word", "char", "syllable")]
REPLY = {
    "rules": "reply/rules.yaml",
    "options": lmgraft.DraftOptions(
        template=True, encoder="bert", answerer="answerer", entailment="judge", device="cpu"
    ),
}


def log_probs(folder):
    model = lmgraft.load_model(folder, device="cpu")
    return model.log_probs(torch.tensor(model.tokenizer.encode("Quando la sera, en god aften"))).tolist()


def conditioned():
    folder = min(Path("varieties/models").iterdir())
    options = lmgraft.GenerateOptions(condition={"label": "positive"}, temperature=0, max_tokens=5, device="cpu")
    return [*log_probs(folder), *lmgraft.generate(folder, "The", options=options).samples]


def went_on():
    options = lmgraft.TrainOptions(steps=0, device="cpu", precision="fp32")
    result = lmgraft.train("lstm", "prose.txt", valid="verse.txt", start_from="lstm", out="next", options=options)
    return [result.vocabulary_size, result.model.width]


def poem():
    options = lmgraft.WritePoemsOptions(scheme="AA", first_line="Quando la sera scende sopra il mare", device="cpu")
    (written,) = lmgraft.write_poems("poet", options=options).poems
    return [written.meter, written.rhyme]


def translations():
    (found,) = lmgraft.translate_words("alignment", "day", count=3).translations
    return [value for each in found.candidates for value in (each.word, each.score)]


def identified():
    result = lmgraft.identify_varieties("identifier", "lines.txt")
    return result.labels + result.confidences


def reordered():
    result = lmgraft.evaluate_reorderer("reorder", aligned="aligned.test.tsv", device="cpu")
    return [result.model.kendall_tau, result.bigram.kendall_tau]


def embedded():
    return [each.score for each in lmgraft.embed("encoder", neighbours="door", top=3, device="cpu").neighbours]


def tagged():
    result = lmgraft.tag("tagger", apply="en.test.iob2", options=lmgraft.TagOptions(device="cpu"))
    return [tag for sentence in result.sentences for tag in sentence.tags]


def steered():
    options = lmgraft.GenerateOptions(
        toward="attribute:positive", strength=10, temperature=0, max_tokens=6, device="cpu"
    )
    return lmgraft.generate("gpt2", "The", options=options).samples


def analogies():
    result = lmgraft.evaluate_analogies("grounded", "analogies", options=lmgraft.EvaluateAnalogiesOptions(device="cpu"))
    return [result.entities, result.analogies, result.candidates, result.overlap_p_at_1]


def ratings():
    result = lmgraft.score_ratings(["rater-1.csv", "rater-2.csv"], key="sheet.key.json")
    return [value for each in result.ratings for value in asdict(each).values()]


def learned():
    return lmgraft.draft_reply("reply/message.eml", learned="house", **REPLY).asks


def drafted_before():
    result = lmgraft.draft_mailbox("reply/mail.mbox", me="@example.org", out="drafts", **REPLY)
    return [result.already_drafted, len(result.drafts), *result.failed]


def overwritten():
    """Each is known for lmgraft's own."""
    options = lmgraft.TrainVectorsOptions(kind="glove", dimensions=2, steps=1, device="cpu")
    return [
        lmgraft.export("transfer", gguf="transfer.gguf", overwrite=True).architecture,
        lmgraft.train_vectors("en.txt", out="en.vec", options=options, overwrite=True).dimensions,
        lmgraft.write_rating_sheet("written.txt", out="sheet.csv", overwrite=True).key,
        lmgraft.draft_reply("reply/message.eml", out="draft.eml", overwrite=True, **REPLY).asks[0],
        lmgraft.train("ngram", "prose.txt", valid="verse.txt", out="transformer", overwrite=True).model.kind,
    ]


def prepared_again():
    before = lmgraft.read_corpus("prepared.jsonl").size
    lmgraft.prepare("da.page.html", out="prepared.jsonl", overwrite=True)
    return [before]


READINGS = {name: partial(log_probs, name) for name in MODELS}
READINGS |= {
    read.__name__: read
    for read in (
        *(conditioned, went_on, poem, translations, identified, reordered, embedded, tagged, steered, analogies),
        *(ratings, learned, drafted_before, overwritten),
    )
}
SINCE_FORMAT_2 = {name: partial(log_probs, name) for name in ("adapted", "pretrained-poet")}
SINCE_FORMAT_2 |= {"prepared_again": prepared_again}
