"""The figures of docs/encoder.md: chunking, typing errors, word senses, size and speed. About 40 minutes.

    pip install ".[all]" nltk python-crfsuite seqeval
    python benchmarks/encoder.py DATA NLTK_DATA

DATA holds `tagging/`. NLTK_DATA is NLTK's data folder, with punkt, WordNet and the corpora that are named below.
"""

import pickle
import random
import re
import string
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import nltk
import pycrfsuite
import torch
from command import WORK, head, kept, lines_file, lmgraft, print_header, print_row
from seqeval.metrics import f1_score

from lmgraft import TagOptions
from lmgraft.evaluation.spans import score_tags
from lmgraft.evaluation.tagger import fit_tagger
from lmgraft.jobs.encoder.network import SHAPES, Encoder
from lmgraft.jobs.encoder.pretraining import Batch, Batches, batch_loss
from lmgraft.jobs.encoder.saved import load_encoder
from lmgraft.jobs.encoder.sense_files import read_sense_text
from lmgraft.jobs.encoder.tagging import WIDTH, load_tagger
from lmgraft.jobs.word_vectors.training import fit_vectors
from lmgraft.text.corpus import read_corpus
from lmgraft.text.tagged import Tagged, read_tagged
from lmgraft.text.words import terms
from lmgraft.training.run import silent, start_run
from lmgraft.vectors.options import TrainVectorsOptions
from lmgraft.vectors.sentences import number_words

MINUTES, SHARED_RUN, TABLE_WORDS = 15, 8, 160_000
PLAIN = ["reuters/training", "reuters/test", "abc", "state_union", "inaugural", "europarl_raw/english"]
ENCODER, UNTRAINED = WORK / "encoder", WORK / "encoder-untrained"
Tag = Callable[[list[Tagged]], list[list[str]]]


def sentences(folder: Path) -> Iterator[list[str]]:
    """In the tokens of the Penn Treebank's convention, which CoNLL-2000 follows."""
    punkt = pickle.loads((folder / "tokenizers/punkt/PY3/english.pickle").read_bytes())
    words = nltk.TreebankWordTokenizer().tokenize
    for name in PLAIN:
        for path in sorted(set((folder / "corpora" / name).iterdir()) - {folder / "corpora" / name / "README"}):
            text = re.sub(r"&lt;[^>]*>", "", path.read_text("latin-1"))
            for paragraph in re.split(r"\n {4,}|\n\n" if "reuters" in name else r"\n", text):
                for sentence in punkt.tokenize(" ".join(paragraph.split())):
                    if sum(map(str.islower, sentence)) > 0.55 * len(sentence):  # no tables, no headlines in capitals
                        yield words(re.sub(r"(\w)' s\b", r"\1's", sentence))
    for path in sorted((folder / "corpora/brown").glob("c[a-r][0-9][0-9]")):
        for line in filter(str.strip, path.read_text("latin-1").splitlines()):
            yield words(" ".join(token.rpartition("/")[0] for token in line.split()))


def runs(words: list[str]) -> set[tuple[str, ...]]:
    plain = terms(" ".join(words))
    return {tuple(plain[at : at + SHARED_RUN]) for at in range(max(len(plain) - SHARED_RUN, 0) + 1)}


def corpus(data: Path, folder: Path) -> Path:
    """Without repeats, and without any sentence that is a test sentence or shares eight words in a row with one."""
    if not (WORK / "encoder.txt").exists():
        tests = [each.words for each in read_tagged(data / "conll2000-test.txt.gz")]
        tests += [[word.text for word in each] for each in read_sense_text(data / "wsd/ALL.data.xml.gz")]
        barred = set().union(*map(runs, tests))
        lines = (" ".join(words) for words in sentences(folder) if barred.isdisjoint(runs(words)))
        lines_file("encoder.txt", list(dict.fromkeys(lines)))
    return WORK / "encoder.txt"


def mistyped(test: list[Tagged]) -> list[Tagged]:
    """One word in ten loses a letter, gains one, has one changed, or has two swapped."""
    generator = random.Random(0)
    words = [word for each in test for word in each.words]
    fit = [at for at, word in enumerate(words) if len(word) > 2 and word.isalpha()]
    for at in generator.sample(fit, len(words) // 10):
        word = words[at]
        while words[at] == word:
            cut, letter = generator.randrange(len(word) - 1), generator.choice(string.ascii_lowercase)
            slips = [word[cut + 1], letter + word[cut : cut + 2], letter + word[cut + 1], word[cut + 1] + word[cut]]
            words[at] = word[:cut] + generator.choice(slips) + word[cut + 2 :]
    typed = iter(words)
    return [replace(each, words=[next(typed) for _ in each.words]) for each in test]


def scored(make: Callable[[], Tag], test: list[Tagged]) -> dict:
    start, tag, right = time.monotonic(), make(), [each.tags for each in test]
    seconds, given = time.monotonic() - start, tag(test)
    clean, typos = score_tags(right, given).f1, score_tags(right, tag(mistyped(test))).f1
    return {"f1": clean, "seqeval": f1_score(right, given), "typos": typos, "lost": clean - typos, "seconds": seconds}


def ours(model: Path, train: Path, features: str, *flags: str) -> Tag:
    out = WORK / "encoder-tagger"
    lmgraft("encoder", "tag", model, "--train", train, "--features", features, *flags, "--out", out, "--overwrite")
    return load_tagger(out, load_encoder(out, torch.device("cpu")).encoder).tag


def skip_gram(text: Path, train: Path) -> Tag:
    """The same tagger, corpus and width of a word's vector. A word that has none gets zeros."""
    options = TrainVectorsOptions(kind="skipgram", dimensions=2 * SHAPES["small"].word, window=2, steps=5)
    words = number_words(map(str.split, read_corpus(text).lines()), min_count=options.min_count)
    table = fit_vectors(words, options, start_run(options, started=time.monotonic(), progress=silent))[0]
    rows = torch.cat([table.matrix, torch.zeros_like(table.matrix[:1])])

    def vectors(given: list[Tagged]) -> list[torch.Tensor]:
        return [rows[[-1 if (at := table.find(word)) is None else at for word in each.words]] for each in given]

    training, run = read_tagged(train), start_run(TagOptions(), started=time.monotonic(), progress=silent)
    tagger = fit_tagger(vectors(training), [each.tags for each in training], run, width=WIDTH, crf=True)
    return partial(tagger.tag, vectors=vectors)


def feature_crf(train: Path) -> Tag:
    """The templates of CRFsuite's own chunking example: words and parts of speech within two places."""
    spans = {"words": [(-2, 1), (-1, 1), (0, 1), (1, 1), (2, 1), (-1, 2), (0, 2)]}
    spans["pos"] = [(first, size) for size in (1, 2, 3) for first in range(-2, 4 - size)]

    def features(each: Tagged) -> list[list[str]]:
        padded = {name: ["", "", *getattr(each, name), "", ""] for name in spans}
        return [
            [f"{name}{a},{n}={padded[name][at + a : at + a + n]}" for name in spans for a, n in spans[name]]
            for at in range(2, len(each) + 2)
        ]

    trainer, tagger = pycrfsuite.Trainer(params={"c2": 0.5, "max_iterations": 100}, verbose=False), pycrfsuite.Tagger()
    for each in read_tagged(train):
        trainer.append(features(each), each.tags)
    trainer.train(str(WORK / "encoder.crfsuite"))
    tagger.open(str(WORK / "encoder.crfsuite"))
    return lambda test: [tagger.tag(features(each)) for each in test]


def speed(text: Path) -> dict:
    """A step's forward and backward pass, beside one that spells each token, and each token's negatives, anew."""
    run = start_run(TagOptions(), started=time.monotonic(), progress=silent)
    batches, encoder = Batches(read_corpus(text), True, 0), load_encoder(ENCODER, run.device).encoder.train()

    def apart(batch: Batch) -> torch.Tensor:
        read = encoder.words([batch.words[at] for at in batch.read.flatten()]).unflatten(0, batch.read.shape)
        contexts = encoder.around(*encoder.reader(read, torch.full(read.shape[:1], read.shape[1]))).flatten(0, 1)
        targets = encoder.target(encoder.words([batch.words[at] for at in batch.targets.flatten()]))
        return (targets.unflatten(0, batch.targets.shape) * contexts[:, None]).sum(2).sigmoid().mean()

    def tokens_apart(batch: Batch) -> torch.Tensor:
        """Only the running words are spelt anew; the negatives are still shared."""
        negatives, places = batch.targets[:, 1:].unique(return_inverse=True)
        read = torch.arange(batch.read.numel()).view_as(batch.read)
        words = [batch.words[at] for at in torch.cat([batch.read.flatten(), negatives])]
        targets = torch.cat([read[:, 1:-1].reshape(-1, 1), places + read.numel()], 1)
        return batch_loss(encoder, Batch(words, read, targets))

    def seconds(loss: Callable[[Batch], torch.Tensor]) -> float:
        times = []
        for step in range(9):
            batch, start = batches[step], time.perf_counter()
            with run.autocast():
                value = loss(batch)
            value.backward()
            times.append(time.perf_counter() - start)
        return sorted(times)[4]

    found = {"shared": seconds(partial(batch_loss, encoder)), "apart": seconds(apart), "tokens": seconds(tokens_apart)}
    for size in (500_000, 5_000_000):
        part, out, start = head(text, size, "encoder-part.txt"), WORK / "encoder-part.npy", time.monotonic()
        result = lmgraft("encoder", "embed", ENCODER, part, "--kind", "context", "--out", out, "--overwrite")
        found[f"{size} B"] = [result["rows"], result["rows"] / (time.monotonic() - start), result["peak_gigabytes"]]
        out.unlink()
    return found


def sizes() -> None:
    print_header("Size", "Parameters", "context2vec", "Ratio")
    alphabet = load_encoder(ENCODER, torch.device("cpu")).encoder.alphabet
    for name, shape in SHAPES.items():
        encoder = Encoder(alphabet, shape)
        total, shared = (
            sum(each.numel() for part in parts for each in part.parameters())
            for parts in ([encoder], [encoder.reader, encoder.mlp])
        )
        tables = shared + TABLE_WORDS * (2 * shape.word + shape.output)  # one to read words, and one to predict them
        print_row(name, f"{total:,}", f"{tables:,}", f"{tables / total:.0f}×")


def main() -> None:
    data, folder = Path(sys.argv[1], "tagging"), Path(sys.argv[2])
    WORK.mkdir(exist_ok=True)
    text, train = corpus(data, folder), data / "conll2000-train.txt.gz"
    for out, budget in ((ENCODER, ["--minutes", MINUTES]), (UNTRAINED, ["--steps", 0])):
        flags = [text, "--tokenized", *budget, "--out", out, "--overwrite"]
        print(kept(out.name, partial(lmgraft, "encoder", "train", *flags)), flush=True)
    taggers = {
        "both": partial(ours, ENCODER, train, "word,context"),
        "both-pos": partial(ours, ENCODER, train, "word,context,pos"),
        "word": partial(ours, ENCODER, train, "word"),
        "context": partial(ours, ENCODER, train, "context"),
        "untrained": partial(ours, UNTRAINED, train, "word,context"),
        "task-alone": partial(ours, UNTRAINED, train, "word,context", "--tune"),
        "skip-gram": partial(skip_gram, text, train),
        "feature-crf": partial(feature_crf, train),
    }
    test = read_tagged(data / "conll2000-test.txt.gz")
    print_header("Tagger", "F1", "seqeval's", "With typing errors", "Lost", "Seconds")
    for name, make in taggers.items():
        print_row(name, *(f"{each:.4f}" for each in kept(f"encoder-tag-{name}", partial(scored, make, test)).values()))
    files = ["--train", data / "wsd/semcor-part.data.xml.gz", "--test", data / "wsd/ALL.data.xml.gz"]
    files += ["--wordnet", folder / "corpora/wordnet"]
    print_header("Senses", "Set", "F1", "Most frequent sense")
    for flag in ("--context", "--no-context"):
        result = kept(f"encoder-senses{flag}", partial(lmgraft, "encoder", "senses", ENCODER, *files, flag))
        for name, row in (result["sets"] | {"ALL": result}).items():
            print_row(flag, name, row["f1"], row["most_frequent_f1"])
    sizes()
    print(kept("encoder-speed", partial(speed, text)))


if __name__ == "__main__":
    main()
