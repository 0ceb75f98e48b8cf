import json
import random
import re
from pathlib import Path
from unicodedata import normalize

import pytest
import raw_material as wrap
from shared_data import SHARED

from lmgraft import InputError, PrepareOptions, TransferOptions, prepare, read_corpus, transfer
from lmgraft.files.samples import sample_path
from lmgraft.jobs.preparing import recipe
from lmgraft.jobs.preparing.prepared import read_material
from lmgraft.jobs.preparing.repair import masked
from lmgraft.jobs.preparing.spellings import mixed_spellings

DANISH, ENGLISH, UNSEEN = (
    list(read_corpus(sample_path(name)).lines()) for name in ("da.train.txt", "en.txt", "da.test.txt")
)
LONG = [line for line in DANISH if len(line) > 200]


def mixed(*texts):
    lines = [line for text in texts for line in text]
    random.Random(0).shuffle(lines)
    return wrap.jsonl(*(lines[at : at + 5] for at in range(0, len(lines), 5)))


def share(lines, among):
    return sum(len(line) for line in lines if line in among) / sum(map(len, lines))


def test_the_language_of_the_bulk_stays_and_nothing_is_lost(run):
    result, kept, dropped = run({"a.jsonl": mixed(DANISH, ENGLISH)}, keep_contacts=True)
    assert share(DANISH, kept) > 0.97
    assert share(ENGLISH, dropped["foreign"]) > 0.95
    assert sorted(kept + [line for lines in dropped.values() for line in lines]) == sorted(DANISH + ENGLISH)
    assert result.total.kept_bytes == read_corpus(result.out).size
    assert result.total.dropped_bytes["foreign"] == sum(len(line.encode()) + 1 for line in dropped["foreign"])
    assert share(ENGLISH, run({}, keep_foreign=True)[1]) == 1


def test_a_line_that_says_little_goes_with_its_document(run):
    _, kept, _ = run({"a.jsonl": wrap.jsonl([*DANISH, "Oslo 1"], [*ENGLISH, "Rom 2"])})
    assert {"Oslo 1", "Rom 2"} & set(kept) == {"Oslo 1"}


def test_a_sample_chooses_a_language_that_is_not_the_bulk(run):
    _, kept, _ = run({"a.jsonl": mixed(DANISH, ENGLISH)}, like=sample_path("questions.test.txt"))
    assert share(ENGLISH, kept) > 0.95
    assert share(DANISH, kept) < 0.02


@pytest.mark.skipif(not SHARED.exists(), reason="needs the data in ../shared")
@pytest.mark.parametrize("language", ["th", "am"])
def test_no_rule_needs_spaces_or_latin_letters(run, language):
    names = (f"abilities/news/{language}.txt.gz", "transfer/ntrex/en.txt.gz", "transfer/ntrex/fr.txt.gz")
    own, english, french = (list(read_corpus(SHARED / "data" / name).lines()) for name in names)
    _, kept, _ = run({"a.jsonl": mixed(own[:400], english[:50], french[:50])})
    assert share(own[:400], kept) > 0.97
    assert share(english[:50] + french[:50], kept) < 0.05


def test_near_copies_go_but_not_a_short_answer_that_comes_twice(run):
    first = [*LONG[:3], "Ja tak.", "Læs mere"]
    copies = [LONG[0].replace(" ", " nu ", 1).upper(), LONG[1].replace(",", "")]
    second = [*LONG[3:7], copies[0], "Ja tak.", "Læs mere"]
    rewrapped = [LONG[2][:120].strip(), LONG[2][120:].strip(), "Opdateret i dag."]
    _, kept, dropped = run({"a.jsonl": wrap.jsonl(first, second, [copies[1], *rewrapped])})
    assert kept == [*first, *LONG[3:7], "Ja tak."]
    assert dropped == {"duplicate": [copies[0], "Læs mere", copies[1], *rewrapped]}


def test_a_paragraph_that_quotes_the_test_text_is_excluded(run):
    quoting = f"{LONG[0]} {max(UNSEEN, key=len)[:130]} {LONG[1]}"
    _, kept, dropped = run({"a.txt": "\n".join([LONG[2], quoting, UNSEEN[0]])}, exclude=sample_path("da.test.txt"))
    assert (kept, dropped) == (LONG[2:3], {"excluded": [quoting, UNSEEN[0]]})


def test_mojibake_and_entities_are_mended_and_lost_letters_dropped(run):
    sound = ["Børnene købte rødgrød – igen.", "Дети купили хлеба.", "Il était déjà là"]
    broken = [line.encode().decode("latin-1") for line in sound]
    result, kept, dropped = run({"a.jsonl": wrap.jsonl([*broken, "Fi\xadsk &amp; ﬂæsk", "B\ufffdrn p\ufffd \ufffden"])})
    assert kept == [*sound, "Fisk & flæsk"]
    assert (result.repaired_lines, list(dropped)) == (3, ["damaged"])


@pytest.mark.parametrize(
    "number", ["+255 712 345 678", "0803-123-4567", "(555) 010-4567", "12 34 56 78", "98765 43210", "๐๘๑-๒๓๔-๕๖๗๘"]
)
def test_contacts_are_masked(number):
    assert masked(f"โทร{number}, ann.b@example.co.uk.") == ("โทร[phone], [email].", 2)


@pytest.mark.parametrize(
    "figure",
    [
        "01.02.2020 10.30",
        "2020-01-02",
        "1 000 000 000",
        "1914-1918",
        "0.123456789",
        "A5-0105/2000",
        "+12 000 000",
        "978-0-306-40615-7",
    ],
)
def test_dates_and_amounts_are_no_phone_numbers(figure):
    assert masked(f"Det var {figure} i alt.")[1] == 0


def test_text_with_and_without_tone_marks_is_pointed_out():
    toned = "Àwọn ọmọ náà ń lọ sí ọjà ní àárọ̀ yìí, wọ́n sì máa padà sílé ní ìrọ̀lẹ́."
    bare = normalize("NFC", re.sub("[\u0300\u0301]", "", normalize("NFD", toned)))
    (note,) = mixed_spellings([toned] * 30 + [bare] * 10)
    assert "(grave accent, acute accent), as in " in note
    assert "ní and ni" in note
    assert mixed_spellings([toned] * 30) == mixed_spellings(DANISH) == []


def test_the_page_shows_what_went_as_text(run):
    result, _, _ = run({"a.txt": f"{LONG[0]}\nHjem | <b>Nyt</b> | Om os"})
    assert "Hjem | &lt;b&gt;Nyt&lt;/b&gt; | Om os" in Path(result.report).read_text("utf-8")


def test_several_processes_give_the_same_corpus(run, monkeypatch):
    monkeypatch.setattr(recipe, "BATCH", 5_000)
    files = {"a.jsonl": mixed(DANISH, ENGLISH, DANISH[:60], ["Læs mere"] * 30)}
    alone, shared = run(files, workers=1), run(files, workers=2)
    assert alone == shared
    assert shared[1].count("Læs mere") <= 1


def test_parts_from_several_machines_join_to_the_corpus_of_one(tmp_path):
    pages = {"a.html": LONG[:20] + ENGLISH[:14], "b.html": LONG[15:40] + ENGLISH[14:]}
    like = sample_path("da.test.txt")
    for name, lines in pages.items():
        (tmp_path / name).write_bytes(wrap.html(lines))
        prepare(tmp_path / name, out=tmp_path / "parts" / f"{name[0]}.jsonl", like=like)
    prepare(tmp_path / "parts", out=tmp_path / "joined.jsonl", options=PrepareOptions(keep_foreign=True))
    prepare([tmp_path / name for name in pages], out=tmp_path / "whole.jsonl", like=like)
    assert (tmp_path / "joined.jsonl").read_bytes() == (tmp_path / "whole.jsonl").read_bytes()
    assert [line for line in read_corpus(tmp_path / "joined.jsonl").lines() if len(line) > 100] == LONG[:40]


def test_only_an_earlier_result_is_replaced_and_it_is_not_read_again(tmp_path):
    (tmp_path / "a.txt").write_text(LONG[0], "utf-8")
    (tmp_path / "mine.jsonl").write_text(json.dumps({"text": LONG[1], "source": "me"}))
    with pytest.raises(InputError, match="did not write it"):
        prepare(tmp_path / "a.txt", out=tmp_path / "mine.jsonl", overwrite=True)
    first = prepare(tmp_path, out=tmp_path / "corpus.jsonl")
    with pytest.raises(InputError, match="--overwrite"):
        prepare(tmp_path, out=tmp_path / "corpus.jsonl")
    assert prepare(tmp_path, out=tmp_path / "corpus.jsonl", overwrite=True) == first


def test_a_plain_corpus_is_taken_as_it_is(tmp_path):
    (tmp_path / "a.txt").write_text("ann@example.org\nann@example.org\n")
    assert read_material(tmp_path).text() == "ann@example.org\n" * 2


def test_a_transfer_prepares_raw_material_and_says_so(tiny_model, tmp_path, caplog):
    (page := tmp_path / "a.html").write_bytes(wrap.html(DANISH + ENGLISH))
    size = prepare(page, out=tmp_path / "a.jsonl").total.kept_bytes
    options = TransferOptions(steps=1, context=32)
    result = transfer(tiny_model("llama3"), page, out=tmp_path / "model", options=options, report=False)
    assert result.corpus.train_bytes + result.corpus.validation_bytes == pytest.approx(size, rel=0.01)
    assert f"{size:,} kept" in caplog.text
