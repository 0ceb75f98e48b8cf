import json
import random
import textwrap

import pytest

from lmgraft import InputError, TransferOptions, read_corpus
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting.report.material import read_tests
from lmgraft.jobs.grafting.request import Texts
from lmgraft.text.corpus import Corpus
from lmgraft.text.decontamination import corpus_without, items_without

SCRIPTS = {"Latin": ("abcdefghijklmnop", " ", ". "), "Han": ([chr(0x4E00 + n) for n in range(900)], "", "。")}
SCRIPTS["Devanagari"] = ("कखगघचछजझटठडढतथदधन", " ", "। ")


@pytest.fixture(params=SCRIPTS)
def sentences(request):
    letters, space, stop = SCRIPTS[request.param]
    chance = random.Random(0)

    def sentence():
        return space.join("".join(chance.choices(letters, k=5)) for _ in range(chance.randint(3, 20))) + stop

    return [sentence() for _ in range(600)]


def letters(text):
    return "".join(text.split())


@pytest.mark.parametrize("change", [str.strip, lambda text: text.upper().strip()[:-1] + "!"])
def test_a_tests_sentences_leave_their_paragraphs_and_nothing_else_does(sentences, change):
    corpus = Corpus.from_texts("".join(sentences[at : at + 6]) for at in range(0, 600, 6))
    rest = corpus_without([change(each) for each in sentences[::25]], corpus)
    assert letters(rest.text()) == letters("".join(each for at, each in enumerate(sentences) if at % 25))


def test_a_copy_goes_however_often_it_stands_and_however_it_is_wrapped(sentences):
    tested = sorted(sentences, key=len)[-10:]
    pasted = Corpus.from_texts(["".join(tested)] * 20)
    assert corpus_without(tested, pasted).size == 0
    wrapped = Corpus.from_texts([textwrap.fill("".join(tested), 60)])
    assert corpus_without(tested, wrapped).size < 0.1 * wrapped.size


def test_a_template_and_a_stock_phrase_stay():
    stubs = [f"Sted {n} er en lille by i den nordlige del af landet." for n in range(300)]
    corpus = Corpus.from_texts([*stubs, *["Mange tak skal du have."] * 9])
    rest = corpus_without([stubs[77], "Mange tak skal du have."], corpus)
    assert set(corpus.lines()) - set(rest.lines()) == {stubs[77]}


def test_an_item_goes_for_either_side_but_not_for_a_common_instruction(sentences):
    items = [("Translate the following sentence into our language.", *sentences[at : at + 2]) for at in range(0, 80, 2)]
    tests = ["\n".join(items[0]), f"{items[0][0]}\n{items[1][2]}", items[2][1]]
    assert items_without(tests, items, "\n".join) == items[3:]


def material(corpus, tests, **options):
    texts = Texts(corpus, TransferOptions(**options), None)
    return texts.read(read_tests(tests.pop("text", ()), None, **tests).items()), texts.left_out


def test_every_test_is_held_against_everything_that_is_trained_on(danish, tmp_path):
    pairs, chat, english = map(sample_path, ["en-da.test.tsv", "da.chat.jsonl", "en.txt"])
    tests = {"parallel": pairs, "chat": chat, "text": english}
    found, left_out = material(danish, tests, parallel=pairs, chat=chat, keep_text=english)
    assert (found.parallel, found.conversations, found.kept) == ([], [], None)
    assert left_out == {"pairs": 20, "conversations": 16, "kept_text_bytes": read_corpus(english).size}

    tested = next(read_corpus(danish).lines()).split(". ")[0] + "."
    (tmp_path / "pairs.jsonl").write_text(json.dumps({"good": tested, "bad": tested[::-1]}))
    (tmp_path / "more.tsv").write_text(
        f"{pairs.read_text('utf-8')}{'This is what they did. ' * 5}\t{tested}\n", "utf-8"
    )
    found, left_out = material(danish, {"pairs": tmp_path / "pairs.jsonl"}, parallel=tmp_path / "more.tsv")
    assert tested not in found.split.train.text() + found.split.validation.text()
    assert left_out == {"pairs": 1, "corpus_bytes": len(tested.encode()) + 1}


def test_a_corpus_that_is_its_own_test_is_refused(danish):
    with pytest.raises(InputError, match="holds 0 bytes of text that no test holds too"):
        material(danish, {"text": danish})
