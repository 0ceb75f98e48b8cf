import math

import pytest
import torch

from lmgraft import TrainOptions, load_model, read_corpus, train


def backoff_scores(path, sentence):
    """The ARPA format's own rule, in dictionaries."""
    table = {}
    for line in path.read_text("utf-8").split("\n"):
        if len(cells := line.split("\t")) > 1:
            table[tuple(cells[1].split(" "))] = float(cells[0]), float(cells[2]) if len(cells) > 2 else 0

    def score(gram):
        return table[gram][0] if gram in table else table.get(gram[:-1], (0, 0))[1] + score(gram[1:])

    words = ("<s>", *sentence.split(" "), "</s>")
    return [score(words[max(0, end - 9) : end]) for end in range(2, len(words) + 1)]


def kenlm_scores(path, sentence):
    return [score for score, _, _ in pytest.importorskip("kenlm").Model(str(path)).full_scores(sentence)]


@pytest.mark.parametrize("reader", [backoff_scores, kenlm_scores])
@pytest.mark.parametrize(
    ("order", "unit", "smoothing"),
    [
        *zip(range(2, 7), ["word", "bpe", "wordpiece", "word", "char"], ["kneser-ney"] * 5, strict=True),
        (3, "word", "laplace"),
        (4, "char", "interpolation"),
    ],
)
def test_the_arpa_file_gives_the_models_scores(danish, danish_test, tmp_path, reader, order, unit, smoothing):
    train("ngram", danish, out=tmp_path, options=TrainOptions(order=order, unit=unit, smoothing=smoothing))
    model, names = load_model(tmp_path), (tmp_path / "units.txt").read_text("utf-8").splitlines()
    lines = [next(read_corpus(danish).lines()), next(read_corpus(danish_test).lines()) + " 🙂"]
    ours = model.log_probs(torch.tensor(model.tokenizer.encode("".join(f"{line}\n" for line in lines)))) / math.log(10)
    sentences = [" ".join(names[token] for token in model.tokenizer.encode(line)) for line in lines]
    theirs = [score for sentence in sentences for score in reader(tmp_path / "model.arpa", sentence)]
    assert ours.tolist() == pytest.approx(theirs, abs=1e-5)


def test_words_stand_in_the_file_as_they_are_written(tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("Der kom en mand, der gik.\n" * 2, "utf-8")
    train("ngram", corpus, valid=corpus, out=tmp_path / "out", options=TrainOptions(unit="word"))
    grams = [line.split("\t")[1] for line in (tmp_path / "out/model.arpa").open(encoding="utf-8") if "\t" in line]
    assert {"<s> Der kom en mand", "kom en mand , der"} <= {gram.strip() for gram in grams}
