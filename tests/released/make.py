"""Saves one of every kind of folder and file with a released lmgraft, and records what that release reads in each.

    PYTHONPATH=RELEASE/src:tests python tests/released/make.py format-2

The archive's expected.json is the readings as the release gave them; tests/test_released.py takes them again.
"""

import json
import shutil
import sys
import tarfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import tiny
import torch
import transformers
from released.readings import READINGS, REPLY, SINCE_FORMAT_2
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import lmgraft

CPU = {"steps": 2, "device": "cpu", "precision": "fp32"}


def compressible(folder):
    """Most networks have a fixed size. Repeating a stretch of each large matrix keeps the archive small."""
    for path in Path(folder).rglob("*.safetensors"):
        with safe_open(path, "pt") as opened:
            notes = opened.metadata()
        tensors = {name: tensor.clone() for name, tensor in load_file(path).items()}
        for tensor in tensors.values():
            if tensor.is_floating_point() and tensor.dim() > 1 and tensor.numel() > 128:
                tensor.view(-1).copy_(tensor.view(-1)[-37:][torch.arange(tensor.numel()) % 37])
        save_file(tensors, path, notes)


def save_sources():
    torch.manual_seed(0)
    tiny.save_gpt2(Path("gpt2"))
    tiny.save_model("llama3", Path("llama"), max_position_embeddings=2048)
    tiny.save_bert(transformers.BertModel, Path("bert"))
    tiny.save_bert(transformers.BertForQuestionAnswering, Path("answerer"))
    labels = dict(enumerate(["entailment", "neutral", "contradiction"]))
    tiny.save_bert(transformers.BertForSequenceClassification, Path("judge"), id2label=labels)
    compressible(".")


def save_language_models():
    small = {"context": 32, "batch_size": 2, "vocabulary": "extend", "vocabulary_size": 20, **CPU}
    lmgraft.transfer("llama", "da.train.txt", out="transfer", options=lmgraft.TransferOptions(**small), report=False)
    words = {"method": "zero-shot", "vectors": "da.vec", "dictionary": "en-da.txt", **CPU}
    lmgraft.transfer("gpt2", out="zero-shot", options=lmgraft.TransferOptions(**words), report=False)
    adapter = lmgraft.TransferOptions(adapter=True, context=32, batch_size=2, **CPU)
    lmgraft.transfer("llama", "da.train.txt", out="adapted", options=adapter, report=False)
    compressible("transfer")
    lmgraft.export("transfer", gguf="transfer.gguf")
    for unit in ("bpe", "word", "char", "syllable"):
        options = lmgraft.TrainOptions(unit=unit, order=2, arpa=False, vocabulary_size=300)
        lmgraft.train("ngram", "prose.txt", valid="verse.txt", out=f"ngram-{unit}", options=options)
    for kind, width in {"feedforward": 8, "lstm": 8, "transformer": 32}.items():
        options = lmgraft.TrainOptions(width=width, layers=1, vocabulary_size=300, **CPU)
        lmgraft.train(kind, "prose.txt", valid="verse.txt", out=kind, options=options)
    lmgraft.train_poet("verse.txt", valid="prose.txt", out="poet", options=lmgraft.TrainPoetOptions(**CPU))
    options = lmgraft.TrainPoetOptions(**CPU)
    lmgraft.train_poet(["da.train.txt"], valid="verse.txt", start_from="llama", out="pretrained-poet", options=options)
    options = lmgraft.CompareVarietiesOptions(model="lstm", condition="label", **CPU)
    lmgraft.compare_varieties("reviews.tsv", by="topic", out="varieties", options=options, report=False)
    for folder in ("zero-shot", "adapted", "transformer", "poet", "pretrained-poet", "varieties"):
        compressible(folder)


def save_vectors():
    for name, text, least in (("da", "da.train.txt", 5), ("en", "en.txt", 1)):
        options = lmgraft.TrainVectorsOptions(kind="skipgram", dimensions=4, min_count=least, steps=20)
        lmgraft.train_vectors(text, out=f"{name}.vec", options=options)
    lmgraft.align_vectors("en.vec", "da.vec", dictionary="en-da.txt", out="alignment")


def save_others():
    lmgraft.prepare("da.page.html", out="prepared.jsonl")
    lmgraft.train_identifier(["sv.txt", "nb.txt"], out="identifier", options=lmgraft.TrainIdentifierOptions(steps=20))
    lmgraft.train_reorderer(aligned="aligned.train.tsv", out="reorder", options=lmgraft.TrainReordererOptions(**CPU))
    lmgraft.train_encoder("en.txt", out="encoder", options=lmgraft.TrainEncoderOptions(**CPU))
    lmgraft.tag("encoder", train="en.train.iob2", out="tagger", options=lmgraft.TagOptions(**CPU))
    lmgraft.train_attribute("gpt2", "reviews.tsv", out="attribute", options=lmgraft.TrainAttributeOptions(**CPU))
    options = lmgraft.ExtractAnalogiesOptions(languages=("da", "de", "en"))
    lmgraft.extract_analogies("facts.jsonl", out="analogies", options=options)
    lmgraft.ground("bert", "analogies", out="grounded", options=lmgraft.GroundOptions(entities="alias", **CPU))
    options = lmgraft.RatingSheetOptions(criteria="fluency,style")
    lmgraft.write_rating_sheet(["written.txt", "wanted.txt"], out="sheet.csv", options=options)
    options = lmgraft.LearnOptions(encoder="bert", device="cpu")
    lmgraft.learn_replies("reply/mail.mbox", rules="reply/rules.yaml", me="@example.org", out="house", options=options)
    lmgraft.draft_reply("reply/message.eml", out="draft.eml", **REPLY)
    lmgraft.draft_mailbox("reply/mail.mbox", me="@example.org", out="drafts", **REPLY)
    for folder in ("reorder", "encoder", "tagger", "grounded"):
        compressible(folder)


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main(version):
    archive = Path(__file__).with_name(f"{version}.tar.xz").resolve()
    with TemporaryDirectory() as folder, TemporaryDirectory() as copy, chdir(folder):
        lmgraft.copy_samples(".")
        for save in (save_sources, save_vectors, save_language_models, save_others):
            save()
        Path("da.train.txt").unlink()
        shutil.copytree(".", copy, dirs_exist_ok=True)  # some readings overwrite
        with chdir(copy):
            expected = {name: read() for name, read in (READINGS | SINCE_FORMAT_2).items()}
        Path("expected.json").write_text(json.dumps(expected, indent=1))
        with tarfile.open(archive, "w:xz") as tar:
            tar.add(".", filter=anonymous)


if __name__ == "__main__":
    main(sys.argv[1])
