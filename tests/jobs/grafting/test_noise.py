"""Noised copies of a scarce corpus, and the measure of reciting."""

from collections import Counter
from dataclasses import replace
from statistics import fmean

import pytest
import regex

from lmgraft import TransferOptions, load_model, read_corpus, transfer
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.losses.text import TextLoss
from lmgraft.jobs.grafting.noise import Noise
from lmgraft.jobs.grafting.report.reciting import longest_copy
from lmgraft.text.corpus import Corpus

CORPUS = read_corpus(sample_path("da.train.txt"))
WORD = regex.compile(r"[\p{L}\p{M}]+")


def test_rare_words_are_respelt_and_frequent_ones_stay():
    words, noised = (WORD.findall(each.text()) for each in (CORPUS, Noise(CORPUS, 0).copies(1, swapped=0, respelt=0.7)))
    counts, pairs = Counter(words), list(zip(words, noised, strict=True))
    assert 0.55 < fmean(old != new for old, new in pairs if counts[old] == 1 and len(old) > 5) < 0.7
    assert fmean(old != new for old, new in pairs if counts[old] > 50) < 0.7 / 50**0.7
    trigrams = {word.lower()[at : at + 3] for word in counts for at in range(len(word))}
    assert {new.lower()[at : at + 3] for new in noised for at in range(len(new) - 2)} <= trigrams


def test_each_copy_differs_and_keeps_all_but_the_words():
    text = Noise(CORPUS, 0).copies(2, swapped=0.4, respelt=0).text()
    assert WORD.sub("w", text) == 2 * WORD.sub("w", CORPUS.text())
    words, own = WORD.findall(text), WORD.findall(CORPUS.text())
    assert set(words) <= set(own)
    assert 0.3 < fmean(old != new for old, new in zip(own, words, strict=False)) < 0.4
    assert words[: len(own)] != words[len(own) :]
    assert text == Noise(CORPUS, 0).copies(2, swapped=0.4, respelt=0).text()


@pytest.mark.parametrize("line", ["Ọmọ́ náà ń lọ sí ilé-ẹ̀kọ́ ní òwúrọ̀.", "今天天气很好，我们去公园散步。", "1234 %"])
def test_any_script_can_be_noised(line):
    corpus = Corpus.from_texts([line, line[::-1].strip("\u0300\u0301")])
    noised = Noise(corpus, 0).copies(3, swapped=0.5, respelt=1).text()
    assert noised.count("\n") == 6
    assert set(noised.lower()) <= set(corpus.text().lower())


def test_many_epochs_read_noised_text_and_the_last_third_is_nearly_clean(tiny_model, danish, tmp_path, monkeypatch):
    read, sequence = [], TextLoss.sequence
    monkeypatch.setattr(TextLoss, "sequence", lambda self, at: read.append(sequence(self, at)) or read[-1])
    (recipe := tmp_path / "recipe.yaml").write_text("swapped_words: 0.8\nrespelt_words: 0\nfitted_head: false")
    options = TransferOptions(steps=30, context=128, batch_size=2, recipe=recipe, vocabulary="keep")
    result = transfer(tiny_model(), danish, out=tmp_path / "out", options=replace(options, replay_share=0))
    text, decode = danish.read_text("utf-8"), load_model(result.out).tokenizer.decode
    copied = [longest_copy(decode(ids), text) for ids in read[:60]]
    assert 2 * fmean(copied[:40]) < fmean(copied[40:])
    assert result.report.reciting.samples == 16
    assert result.report.reciting.longest < 30 > result.report.reciting.held_out > 8


def test_the_longest_copy_is_counted_in_characters():
    assert longest_copy("xx the cat sat yy the cat zz", "see the cat sat down") == len(" the cat sat ")
    assert longest_copy("", "text") == longest_copy("abc", "xyz") == 0
