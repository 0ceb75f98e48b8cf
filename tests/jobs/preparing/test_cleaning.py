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
from lmgraft.jobs.preparing.spellings import mixed_spellings
from lmgraft.text.sentences import sentences_of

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
    assert kept == [*first, *LONG[3:7], "Ja tak.", "Opdateret i dag."]
    assert dropped == {"duplicate": [copies[0], "Læs mere", copies[1], *rewrapped[:2]]}


def test_a_new_edition_keeps_every_sentence_that_it_adds(run):
    new = [each for line in UNSEEN for each in sentences_of(line) if each.endswith(".")][:60]
    old, added = LONG[:60], iter(new)
    lengthened = [f"{line} {next(added)}" if at % 2 else f"{next(added)} {line}" for at, line in enumerate(old[:30])]
    _, kept, dropped = run(
        {"1.txt": "\n".join(old), "2.txt": "\n".join([*lengthened, *old[30:], *added])}, keep_foreign=True
    )
    assert [each for each in new if each not in "\n".join(kept[60:])] == []
    assert len("".join(dropped["duplicate"])) > 0.95 * len("".join(old))


def stubs(count):
    rng, names = random.Random(0), sorted(set(re.findall(r"\b[A-Z][a-z]{3,}", " ".join(ENGLISH))))
    places = dict.fromkeys(f"Saint-{'-sur-'.join(rng.sample(names, 3))}" for _ in range(count))
    return [
        f"{place} er en kommune i departementet {rng.choice(names)}. Kommunen havde {rng.randrange(9_999)} indbyggere."
        if at % 2
        else f"{place} (født {rng.randrange(1, 29)}. {rng.choice(['maj', 'juni'])} 1950) er en britisk skuespiller."
        for at, place in enumerate(places)
    ]


def test_stubs_full_of_names_are_not_foreign_and_are_thinned_under_their_own_name(run):
    made = stubs(1_500)
    files = {"a.jsonl": mixed(DANISH, ENGLISH) + wrap.jsonl(*([line] for line in made))}
    _, kept, dropped = run(files)
    assert share(DANISH, kept) > 0.97
    assert share(ENGLISH, dropped["foreign"]) > 0.95
    assert (made[:200], made[200:]) == (kept[-200:], dropped["templated"])
    assert run(files, keep_templated=True)[1][-len(made) :] == made


def test_stubs_in_a_language_that_has_nothing_else_are_foreign(run):
    made = [f"Place {number} is a village in the northern part of the county." for number in range(300)]
    _, kept, dropped = run({"a.jsonl": mixed(DANISH, made)})
    assert share(DANISH, kept) > 0.97
    assert share(made, dropped["foreign"]) == 1


def test_a_paragraph_that_quotes_the_test_text_is_excluded(run):
    quoting = f"{LONG[0]} {max(UNSEEN, key=len)[:130]} {LONG[1]}"
    lines = [LONG[2], quoting, UNSEEN[0], LONG[0]]  # the last is no copy, as the corpus does not have it yet
    _, kept, dropped = run({"a.txt": "\n".join(lines)}, exclude=sample_path("da.test.txt"))
    assert (kept, dropped) == ([LONG[2], LONG[0]], {"excluded": [quoting, UNSEEN[0]]})


def test_a_short_test_sentence_is_found_in_a_paragraph_but_a_stock_phrase_is_no_leak(run, tmp_path):
    tests = [
        "Geden åd min hat.",
        "Vi så tre sæler på revet ud for fyret i morges.",
        "Det er ikke til at sige, hvornår isen lægger sig i år.",
    ]
    (tmp_path / "test.txt").write_text("\n".join([*tests, "แมวนอนอยู่บนหลังคา"]), "utf-8")
    leaks = [f"{LONG[0]} »{tests[0].upper()}« {LONG[1]}", f"{LONG[2]} Hun skrev at {tests[1]} {LONG[3]}"]
    leaks += [f"{LONG[4]} Geden åd", f"min hat. {LONG[5]}", "เมื่อวานนี้ฝนตกหนักทั้งวันจนถึงค่ำ แมวนอนอยู่บนหลังคา เด็กไปตลาดเมื่อเช้านี้"]
    sound = f"{LONG[6]} Det er ikke til at sige, hvornår isen lægger an til at smelte."
    _, kept, dropped = run({"a.txt": "\n".join([*leaks, sound])}, exclude=tmp_path / "test.txt")
    assert (kept, dropped) == ([sound], {"excluded": leaks})


def test_mojibake_and_entities_are_mended_and_lost_letters_dropped(run):
    sound = ["Børnene købte rødgrød – igen.", "Дети купили хлеба.", "Il était déjà là"]
    broken = [line.encode().decode("latin-1") for line in sound]
    result, kept, dropped = run({"a.jsonl": wrap.jsonl([*broken, "Fi\xadsk &amp; ﬂæsk", "B\ufffdrn p\ufffd \ufffden"])})
    assert kept == [*sound, "Fisk & flæsk"]
    assert (result.repaired_lines, list(dropped)) == (3, ["damaged"])


@pytest.mark.parametrize(
    ("line", "is_text"),
    [
        ("বৃষ্টি এল | সবাই খুশি | মাঠ ভিজে গেল |", True),
        ("घर चलो| देर हुई| माँ आई| सब सोए|", True),
        ("|Ari ge ||ari |khī hâ", True),
        ("Ja / nej / måske, sagde han til sidst.", True),
        ("होम | खेल | मौसम |", False),
        ("Forside|Nyheder|Om os", False),
        ("首页｜新闻｜联系我们", False),
    ],
)
def test_a_bar_is_a_full_stop_or_a_click_unless_it_parts_a_menu(run, line, is_text):
    assert (line in run({"a.txt": f"{line}\n{LONG[0]}"})[1]) == is_text


def test_apostrophes_that_are_typed_in_several_ways_are_pointed_out():
    line = "Che sy ohecha peteĩ mitã ka'aguýpe ha he'i chupe."
    (note,) = mixed_spellings([line] * 30 + [line.replace("'", "ʼ")] * 10)
    assert "ka'aguýpe and kaʼaguýpe" in note
    assert mixed_spellings([line] * 30) == []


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
    (killed := tmp_path / "lmgraft-k1lled.partial").mkdir()
    (killed / "corpus.jsonl").write_text(json.dumps({"text": LONG[2]}))
    first = prepare(tmp_path, out=tmp_path / "corpus.jsonl")
    assert list(read_corpus(first.out).lines()) == LONG[:2]
    with pytest.raises(InputError, match="--overwrite"):
        prepare(tmp_path, out=tmp_path / "corpus.jsonl")
    assert prepare(tmp_path, out=tmp_path / "corpus.jsonl", overwrite=True) == first


def test_pairs_that_the_user_put_beside_an_earlier_result_are_neither_replaced_nor_removed(tmp_path):
    (tmp_path / "a.txt").write_text(LONG[0], "utf-8")
    (tmp_path / "a.tmx").write_bytes(wrap.tmx([("Good day.", "Goddag.")]))
    out, pairs, mine = tmp_path / "da.jsonl", tmp_path / "da.pairs.jsonl", '{"en": "Yes", "da": "Ja"}\n' * 2
    for source in ("a.txt", "a.tmx"):
        prepare(tmp_path / source, out=out, overwrite=True)
        earlier = pairs.read_bytes() if pairs.exists() else None
        pairs.write_text(mine)
        with pytest.raises(InputError, match=r"da\.pairs\.jsonl exists, and lmgraft did not write it"):
            prepare(tmp_path / "a.txt", out=out, overwrite=True)
        assert pairs.read_text() == mine
        pairs.write_bytes(earlier) if earlier else pairs.unlink()
    prepare(tmp_path / "a.txt", out=out, overwrite=True)
    assert not pairs.exists()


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
