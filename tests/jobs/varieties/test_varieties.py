import csv
import json
import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from typer.testing import CliRunner

import lmgraft
from lmgraft import CompareVarietiesOptions, GenerateOptions, InputError, compare_varieties
from lmgraft.cli import app
from lmgraft.jobs.varieties.distances import testing_text as held_out, training_text
from lmgraft.jobs.varieties.features import Features
from lmgraft.jobs.varieties.inputs import read_varieties
from lmgraft.jobs.varieties.passages import deal


def lines(letters, count, seed=0):
    """Words of a made-up language, which depends on its letters alone."""
    spelling, chance = random.Random(0), random.Random(seed)
    words = ["".join(letters[spelling.randrange(8)] for _ in range(spelling.randint(2, 6))) for _ in range(80)]
    return [" ".join(chance.choices(words, k=10)) for _ in range(count)]


NEAR, NEARER, FAR, OUTSIDE = "aeiklmns", "aeiklmnt", "oubdgrzv", "xyfhjpqw"


def write(path, texts):
    path.write_text("\n".join(texts), "utf-8")
    return path


@pytest.fixture
def files(tmp_path):
    sizes = {"north": (NEAR, 200), "east": (NEARER, 400), "island": (FAR, 200)}
    return [write(tmp_path / f"{name}.txt", lines(*shape, seed=len(name))) for name, shape in sizes.items()]


def test_the_matrices_are_the_papers_and_find_the_near_pair(files):
    result = compare_varieties(files)
    perplexity, pld = np.array(result.perplexity), np.array(result.pld)
    assert result.varieties == ["north", "east", "island"]
    assert pld[0, 1] == pytest.approx((perplexity[0, 1] + perplexity[1, 0]) / 2)
    assert result.plr[0][1] == pytest.approx(perplexity[0, 1] / perplexity[1, 0])
    assert pld[0, 0] < pld[0, 1] < pld[0, 2]
    assert (np.array(result.intervals.pld.low) < pld).all()
    assert (pld < np.array(result.intervals.pld.high)).all()
    assert len({each.train_characters for each in result.statistics}) == 1
    assert set("".join(result.statistics[2].markers)) == set(FAR + " ")
    whole = compare_varieties(files, options=CompareVarietiesOptions(equal=False))
    assert whole.statistics[1].train_characters > 1.8 * whole.statistics[0].train_characters


def test_random_letters_have_the_perplexity_of_their_number_even_when_repeated(tmp_path):
    chance = random.Random(0)
    texts = [["".join(chance.choices("abcdefgh", k=200)) for _ in range(100)] for _ in "ab"]
    paths = [write(tmp_path / "once.txt", texts[0]), write(tmp_path / "twice.txt", texts[1] * 2)]
    result = compare_varieties(paths, options=CompareVarietiesOptions(order=5))
    assert 8 < np.min(result.perplexity) <= np.max(result.perplexity) < 10  # a model that saw its text would be below 8
    assert result.plr[0][1] == pytest.approx(1, abs=0.03)
    assert [each.repeated_lines for each in result.statistics] == [0, 100]


def test_versions_of_a_poem_stay_on_one_side(tmp_path):
    poems = [lines(NEAR, 4, seed=number) for number in range(40)]
    records = [
        {"text": "\n".join(f"{line} {edition}" for line in poem), "edition": edition, "poem": number}
        for number, poem in enumerate(poems)
        for edition in ("first", "second")
    ]
    path = write(tmp_path / "poems.jsonl", map(json.dumps, records))
    passages, _ = deal(read_varieties(path, by="edition", text_field=None, fields=["poem"], seed=0), seed=0)
    for fold in range(5):
        sides = training_text(passages, fold, equal=False), held_out(passages, fold, 5)
        trained, tested = ({each.fields["poem"] for own in side for each in own} for side in sides)
        assert len(tested) >= 6
        assert not trained & tested


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same(tmp_path):
    rows = [(line, name) for name, letters in (("Øst", NEAR), ("Vest", FAR)) for line in lines(letters, 60)]
    plain = compare_varieties(write(tmp_path / "a.tsv", map("\t".join, rows)), by="2", text_field="1")
    untidy = [f"{f' {name.upper()} ' if at % 7 == 3 else name};{line}\r\n" for at, (line, name) in enumerate(rows)]
    (path := tmp_path / "b.csv").write_bytes("".join(["Min tabel\r\n\r\nRegion;Text\r\n", *untidy]).encode("utf-16"))
    saved = compare_varieties(path, by="region")
    assert (saved.varieties, saved.pld) == (["Vest", "Øst"], plain.pld)
    with pytest.raises(InputError, match="choose one of 'Region'"):
        compare_varieties(path, by="period")


def test_too_little_is_refused(files, tmp_path):
    with pytest.raises(InputError, match="--by"):
        compare_varieties(files[0])
    with pytest.raises(InputError, match="'tiny' has too little text"):
        compare_varieties([files[0], write(tmp_path / "tiny.txt", ["one line"] * 500)], out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_names_stay_text_in_the_report_and_the_matrices(tmp_path):
    names = ["<script>$\\oops$</script>", "=1+1"]
    records = [
        {"text": line, "v": name}
        for name, letters in zip(names, (NEAR, FAR), strict=True)
        for line in lines(letters, 60)
    ]
    result = compare_varieties(write(tmp_path / "v.jsonl", map(json.dumps, records)), by="v", out=tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert page.count("data:image/svg+xml") == 2
    header, row, _ = csv.reader((tmp_path / "out/pld.csv").read_text("utf-8-sig").splitlines())
    assert header == ["pld", names[0], "'=1+1"]
    assert float(row[2]) == pytest.approx(result.pld[0][1], abs=1e-4)


def test_a_conditioned_model_writes_as_it_is_told(tmp_path):
    records = [
        {"text": line[:12], "period": period, "Author": author}
        for seed, period in enumerate(("old", "new/ish"))
        for author, letters in (("Ann", NEAR), ("Bo", FAR))
        for line in lines(letters, 150, seed)
    ]
    chance = random.Random(0)
    chance.shuffle(records)
    path = write(tmp_path / "v.jsonl", map(json.dumps, records))
    options = CompareVarietiesOptions(model="lstm", steps=60, precision="fp32", condition="author")
    told = compare_varieties(path, by="period", out=tmp_path / "out", options=options)
    assert told.pld[0][0] < compare_varieties(path, by="period", options=replace(options, condition=())).pld[0][0]
    model = tmp_path / "out/models/new_ish"
    for author, letters in (("ann", NEAR), ("BO", FAR)):
        written = lmgraft.generate(
            model, options=GenerateOptions(condition={"author": author}, samples=20, max_tokens=1)
        )
        assert sum(sample in set(letters) for sample in written.samples) >= 16
    with pytest.raises(InputError, match="such as 'ann'"):
        lmgraft.generate(model, options=GenerateOptions(condition={"author": "Anne"}))


def test_the_features_are_tf_idf():
    texts = lines(NEAR, 30)
    theirs = TfidfVectorizer(analyzer="char", ngram_range=(1, 6), min_df=2, sublinear_tf=True)
    wanted = theirs.fit_transform([f" {text} " for text in texts])
    ours = Features.learn("characters", texts, 10**6).of(texts)
    assert ours.shape == wanted.shape
    assert (ours @ ours.T).toarray() == pytest.approx((wanted @ wanted.T).toarray(), abs=1e-5)


@pytest.mark.parametrize("count", [2, 3])
def test_lines_are_identified_and_a_foreign_one_is_unknown(files, count, tmp_path):
    def run(*arguments):
        done = CliRunner().invoke(app, ["varieties", *map(str, arguments), "--json"], catch_exceptions=False)
        return json.loads(done.stdout)

    assert run("train", *files[-count:], "--out", tmp_path / "id")["validation_accuracy"] > 0.95
    asked = [*lines(NEARER, 20, seed=99), "", *lines(FAR, 20, seed=99), *lines(OUTSIDE, 20), "12 345"]
    found = run("identify", tmp_path / "id", write(tmp_path / "asked.txt", asked))
    assert found["nearest"][:40] == ["east"] * 20 + ["island"] * 20
    assert found["labels"][:40].count("unknown") <= 1
    assert found["labels"][40:] == ["unknown"] * 21
    assert np.mean(found["confidences"][:40]) > 0.9
    alone = run("identify", tmp_path / "id", write(tmp_path / "asked.txt", asked[5:6]))
    assert alone["confidences"] == pytest.approx(found["confidences"][5:6])
    (tmp_path / "id/identifier.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        lmgraft.identify_varieties(tmp_path / "id", tmp_path / "asked.txt")
