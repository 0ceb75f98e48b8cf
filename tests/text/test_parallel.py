import json

import pytest

from lmgraft import InputError
from lmgraft.text.parallel import read_parallel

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
    ],
)
def test_what_is_not_parallel_is_refused(files, cause, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_parallel([tmp_path / name for name in files])
