import csv
import json
import random
import re
import shlex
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
from lmgraft.jobs.varieties.strangeness import unknown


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


def test_a_tiny_group_is_named_with_the_filter_that_leaves_it_out(tmp_path):
    groups = {"North": (NEAR, 700), "Island": (FAR, 700), "Far, east": (NEARER, 30)}
    records = [
        {"text": line, "Region": name, "kind": ("verse", "prose")[at % 2]}
        for name, shape in groups.items()
        for at, line in enumerate(lines(*shape))
    ]
    path = write(tmp_path / "v.jsonl", map(json.dumps, records))
    (warning,) = compare_varieties(path, by="region").warnings
    remedy = shlex.split(re.search(r"--where '.*'", warning)[0])
    done = CliRunner().invoke(app, ["varieties", "compare", str(path), "--by", "region", *remedy, "--json"])
    result = json.loads(done.stdout)
    assert (result["varieties"], result["warnings"]) == (["Island", "North"], [])
    assert result["statistics"][0]["train_characters"] > 20_000

    def kept(*where):
        found = read_varieties(path, by="region", where=where, text_field=None, seed=0)
        return dict(zip(found.names, map(len, found.documents), strict=True))

    assert kept("KIND = Verse", "region=north, island") == {"Island": 350, "North": 350}
    for where, cause in (
        (["kind=vers"], "choose among 'prose', 'verse'"),
        (["genre=verse"], "choose one of 'Region', 'kind'"),
        (["verse"], "FIELD=VALUE"),
        (["kind=verse", "kind=prose"], "leaves no record"),
        (["region=North"], "1 values after --where"),
    ):
        with pytest.raises(InputError, match=cause):
            kept(*where)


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


def test_capitals_change_no_distance(files):
    plain = compare_varieties(files)
    files[1].write_text(files[1].read_text("utf-8").upper(), "utf-8")
    assert compare_varieties(files).pld == plain.pld


@pytest.mark.parametrize(("name", "order"), [("train.txt", 1), ("train.tsv", 1), ("train.tsv", -1)])
def test_a_label_and_a_text_with_a_stray_tab_need_no_flags(tmp_path, name, order):
    rows = [(label, line) for label, letters in (("FUR", NEAR), ("LIJ", FAR)) for line in lines(letters, 60)]
    strayed = [(label, line.replace(" ", "\t", at % 50 == 3)) for at, (label, line) in enumerate(rows)]
    path = write(tmp_path / name, ["\t".join(row[::order]) for row in strayed])
    found = read_varieties(path, by=None, text_field=None, seed=0)
    assert [(n, each.text.strip()) for n, own in zip(found.names, found.documents, strict=True) for each in own] == rows


def dialect(number, count, seed, *, new=0):
    """Each dialect has 20 words of its own and shares 20. In a new domain, `new` of a line's 10 words are new."""

    def words(name):
        spelling = random.Random(name)
        return ["".join(spelling.choices("aeiouklmnst", k=spelling.randint(3, 6))) for _ in range(20)]

    chance, old, fresh = (
        random.Random(f"{number} {seed}"),
        words(f"own {number}") + words("all"),
        words(f"new {number}"),
    )
    return [" ".join(chance.choices(old, k=10 - new) + chance.choices(fresh, k=new)) for _ in range(count)]


@pytest.fixture(scope="module")
def dialects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dialects")
    return lmgraft.train_identifier(
        [write(folder / f"{number}.txt", dialect(number, 200, 0)) for number in range(3)], out=folder / "id"
    ).out


def test_lines_of_new_words_are_labelled_by_the_company_that_those_keep(dialects, tmp_path):
    asked = [line for number in range(3) for new in (3, 3, 10) for line in dialect(number, 50, new, new=new)]
    asked += [line for number in range(3) for line in dialect(number, 50, 7, new=4)]
    wanted = np.array([*np.repeat(list("012"), 150), *np.repeat(list("012"), 50)])
    path = write(tmp_path / "asked.txt", asked)
    adapted, fixed = (lmgraft.identify_varieties(dialects, path, adapt=adapt) for adapt in (True, False))
    assert (wanted == fixed.nearest).mean() < 0.95 < 0.99 < (wanted == adapted.nearest).mean()


def test_a_new_domain_is_not_unknown_but_a_new_dialect_is(dialects, tmp_path):
    def refused(asked, **more):
        found = lmgraft.identify_varieties(dialects, write(tmp_path / "asked.txt", asked), **more)
        return np.array(found.labels) == "unknown"

    known, unseen = [line for number in range(3) for line in dialect(number, 150, 1, new=1)], dialect(3, 150, 1)
    assert refused(known).mean() < 0.05 < 0.15 < refused(known, adapt=False).mean()
    assert refused(known + unseen)[len(known) :].mean() > 0.8
    assert refused(unseen).mean() > 0.9


@pytest.mark.parametrize(("shift", "least", "most"), [((3, 3, 1), 0, 0.05), ((6, 2, 2.5), 0.9, 1)])
def test_one_variety_may_change_its_spelling_but_not_its_words(shift, least, most):
    """In spreads of spelling, of that beside the rivals, and of rarity. The other three varieties have not moved."""
    strange, nearest = np.random.default_rng(0).normal(size=(3, 600)), np.repeat(np.arange(4), 150)
    strange[:, :150] += np.array(shift)[:, None]
    found = unknown([line for number in range(4) for line in dialect(number, 150, 1)], nearest, strange, limit=2)
    assert least <= found[:150].mean() <= most
    assert found[150:].mean() < 0.02


@pytest.mark.xfail(strict=True, reason="Adapting still costs such a text a few lines: 140 are right, against 147")
def test_a_variety_loses_no_lines_by_being_the_only_one_in_a_text(tmp_path):
    """The two differ only in how often they use each word, so many lines are near the boundary."""
    spelling = random.Random(0)
    words = ["".join(spelling.choices("aeiouklmnst", k=6)) for _ in range(3000)]

    def text(number, count, seed):
        leaning, chance = random.Random(number), random.Random(f"{number} {seed}")
        weights = [leaning.uniform(1, 3) / rank for rank in range(5, len(words) + 5)]
        return write(
            tmp_path / f"{number}-{seed}.txt", [" ".join(chance.choices(words, weights, k=15)) for _ in range(count)]
        )

    out = lmgraft.train_identifier([text(number, 600, 0) for number in range(2)], out=tmp_path / "id").out
    for number in range(2):
        found = (lmgraft.identify_varieties(out, text(number, 200, 1), adapt=adapt) for adapt in (True, False))
        adapted, fixed = (each.nearest.count(f"{number}-0") for each in found)
        assert 100 < fixed <= adapted


def test_a_stray_tab_between_two_texts_is_not_guessed_at(tmp_path):
    rows = [f"{one}\t{other}" for one, other in zip(lines(NEAR, 20), lines(FAR, 20), strict=True)]
    rows[7] = rows[7].replace(" ", "\t", 1)
    with pytest.raises(InputError, match="line 8: 3 cells"):
        list(lmgraft.read_corpus(write(tmp_path / "pairs.tsv", rows), text_field="2"))
