import json

import pytest

from lmgraft import InputError
from lmgraft.evaluation.suite import read_tasks
from lmgraft.text.corpus import Corpus
from lmgraft.text.parallel import facing, parallel_texts, read_parallel

PAIRS = [("Good morning", "God morgen"), ("The tree is old, and tall.", "Træet er gammelt, og højt.")]
PAIRS += [("What do you see?", "Hvad ser du?")]
UNIT = '<tu><tuv xml:lang="da-DK"><seg>{1}</seg></tuv><tuv xml:lang="EN-US"><seg><ph>&lt;b&gt;</ph>{0}</seg></tuv></tu>'


def lines(form):
    return "".join(form.format(*pair, number) + "\n" for number, pair in enumerate(PAIRS))


FILES = {
    "plain.tsv": lines("{0}\t{1}"),
    "swapped.tsv": lines("{1}\t{0}"),
    "credits.txt": lines("{0}\t{1}\tCC-BY #{2}"),
    "numbered.tsv": lines("{2}\t{0}\t1{2}\t{1}"),
    "named.csv": "id;Dansk;English\n" + lines('n{2};"{1}";"{0}"'),
    "topics.tsv": "Topic\tEnglish\tDanish\tNotes\n" + lines("nature\t{0}\t{1}\tChecked by the two of us, {2}."),
    "verses.tsv": lines("JHN 3:{2}\t{0}\t{1}"),
    "speakers.tsv": lines("{0[0]}\t{0}\t{1}"),
    "flores.jsonl": "".join(
        json.dumps({"URL": b, "area": a, "sentence_dan_Latn": b, "sentence_eng_Latn": a}) + "\n" for a, b in PAIRS
    ),
    "indonesian.tsv": "id\ten\n" + lines("{1}\t{0}"),
    "target.csv": "target;source;checked\n" + lines('"{1}";"{0}";"{1}"'),
    "gap.csv": "source,target\nAlone.,\n" + lines('"{0}","{1}"'),
    "hub.jsonl": "".join(json.dumps({"id": "a", "translation": {"da": b, "en": a}}) + "\n" for a, b in PAIRS),
    "flat.json": json.dumps([{"eng_Latn": a, "dan_Latn": b} for a, b in PAIRS]),
    "memory.tmx": f'<?xml version="1.0" encoding="UTF-16"?>\n<tmx><body>{lines(UNIT)}</body></tmx>',
}


@pytest.mark.parametrize("name", FILES)
def test_every_shape_gives_english_first(name, tmp_path):
    (tmp_path / name).write_text(FILES[name], "utf-16" if name.endswith("tmx") else "utf-8")
    assert read_parallel(tmp_path / name) == PAIRS


@pytest.mark.parametrize("step", [1, -1])
def test_aligned_files_keep_their_places_past_a_missing_translation(step, tmp_path):
    (tmp_path / "a").write_text("Not translated.\n" + lines("{0}"), "utf-8")
    (tmp_path / "b").write_text("\n" + lines("{1}"), "utf-8")
    assert read_parallel([tmp_path / "a", tmp_path / "b"][::step]) == PAIRS


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": lines("{0}")}, "holds one language"),
        ({"a.txt": lines("{0}"), "b.txt": "Hej\n"}, "has 3 lines and .* 1"),
        ({"a.tmx": FILES["memory.tmx"][:-20]}, "cut off"),
        ({"a.tsv": ""}, "no sentence pairs"),
        ({"a.tsv": "en\tda\tsv\n" + lines("{0}\t{1}\t{1}")}, "several languages"),
        ({"a.tsv": "English\tSwedish\tDanish\n" + lines("{0}\t{1}\t{1}")}, "'English', 'Swedish', 'Danish'"),
        ({"a.tsv": lines("{0}\t{1}\tNå, {1}")}, r"1 \('Good morning'\), 2 \('God morgen'\), 3"),
        ({"a.tsv": lines("JHN 3:{2}\t{1}")}, "no sentence pairs"),
        ({"a.tmx": f"<tmx>{lines(UNIT) * 99}{lines(UNIT).replace('da-DK', 'cs')}</tmx>"}, "several .*'cs'"),
    ],
)
def test_what_is_not_parallel_is_refused(files, cause, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_parallel([tmp_path / name for name in files])


SAMI = [(f"Talo {word} on iso.", f"Viessu {word} lea stuoris.") for word in "abcdefghijkl"]
UNITS = (f'<tu><tuv xml:lang="fi"><seg>{a}</seg></tuv><tuv xml:lang="se"><seg>{b}</seg></tuv></tu>' for a, b in SAMI)
WITHOUT_ENGLISH = {
    "a.tmx": f"<tmx>{''.join(UNITS)}</tmx>",
    "a.jsonl": "\n".join(json.dumps({"fi": a, "se": b}) for a, b in SAMI),
    "a.tsv": "\n".join(map("\t".join, [("fi", "se"), *SAMI])),
}


@pytest.mark.parametrize("name", WITHOUT_ENGLISH)
def test_pairs_without_english_keep_their_languages(name, tmp_path):
    (tmp_path / name).write_text(WITHOUT_ENGLISH[name], "utf-8")
    assert read_parallel(tmp_path / name) == SAMI
    assert [task.name for task in read_tasks(parallel=tmp_path / name)] == ["retrieval", "chrf_to_fi", "chrf_from_fi"]


def test_the_known_language_may_change_within_a_file(tmp_path):
    rows = [{"fi": "Talo on iso.", "se": "Viessu lea stuoris."}, {"se": "Buorre beaivi.", "en": "Good day."}]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    (found,) = parallel_texts(tmp_path / "a.json").values()
    assert (found.pairs[1], found.known) == (("Good day.", "Buorre beaivi."), "source")


def test_the_corpus_tells_which_side_is_the_new_language():
    corpus = Corpus.from_texts(["God morgen! Ser du, hvad træet er højt? Good."])
    assert facing(corpus, [(b, a) for a, b in PAIRS]) == facing(corpus, PAIRS) == PAIRS
