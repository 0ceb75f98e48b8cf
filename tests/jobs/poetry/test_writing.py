import json
import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lmgraft import InputError, TrainPoetOptions, WritePoemsOptions, generate, scan_verses, train_poet, write_poems
from lmgraft.cli import app
from lmgraft.jobs.poetry.poet import load_poet
from lmgraft.jobs.poetry.scores import four_scores

# Model-written: any noun, place and ending make a hendecasyllable.
NOUNS = ["la luce", "il vento", "la notte", "la voce", "il tempo", "la neve", "il canto", "la pace"]
PLACES = ["della sera", "sopra il mare", "della terra", "dentro il bosco", "del mattino", "senza nome"]
RHYMES = [
    ["si riposa", "come rosa", "non è cosa", "va nascosa", "pare sposa"],
    ["mi conforta", "non importa", "sembra morta", "va risorta", "fa da scorta"],
    ["porta amore", "come fiore", "dà dolore", "tocca il core", "con furore"],
    ["si fa dura", "non ha cura", "resta pura", "mi cattura", "si fa scura"],
    ["canta piano", "va lontano", "tende mano", "torna sano", "pare strano"],
]
STEPS = TrainPoetOptions(steps=40, precision="fp32")


def verse_file(path, tercets, seed):
    chance = random.Random(seed)

    def tercet():
        (a, c), b = chance.sample(chance.choice(RHYMES), 2), chance.choice(chance.choice(RHYMES))
        return "\n".join(f"{chance.choice(NOUNS)} {chance.choice(PLACES)} {end}" for end in (a, b, c)) + ".\n\n"

    path.write_text("Canto I\n\n" + "".join(tercet() for _ in range(tercets)), "utf-8")
    return path


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return verse_file(tmp_path_factory.mktemp("verse") / "poet.txt", 150, seed=0)


@pytest.fixture(scope="module")
def poet(corpus):
    return train_poet(corpus, out=corpus.with_name("poet"), options=STEPS).out


def texts(poet, **options):
    return [poem.text for poem in write_poems(poet, options=WritePoemsOptions(**options)).poems]


def scanned(text, folder):
    (path := folder / "poem.txt").write_text(text, "utf-8")
    return scan_verses(path).verses


def bare(line):
    return line.translate(str.maketrans("", "", ",;:.!?")).split()


def test_terza_rima_scans_rhymes_and_is_new(poet, corpus, tmp_path):
    (text,) = texts(poet, tercets=3)
    verses, known = scanned(text, tmp_path), list(map(bare, corpus.read_text("utf-8").splitlines()))
    assert [len(stanza.split("\n")) for stanza in text.split("\n\n")] == [3, 3, 3, 1]
    assert "".join(verse.rhyme for verse in verses) == "ABABCBCDCD"
    assert all(verse.hendecasyllable and bare(verse.text) not in known for verse in verses)
    assert len({bare(verse.text)[-1] for verse in verses}) == 10
    assert set(bare(text)) <= {word for line in known[1:] for word in line}
    assert text[-1] in ".!?"


def test_a_subject_is_spoken_of_even_in_words_that_the_poet_lacks(poet, tmp_path):
    (text,) = texts(poet, tercets=2, subject="La NEVE e l'aeroplano")
    lines = list(map(bare, filter(None, text.split("\n"))))
    assert ("neve" in lines[0], "aeroplano" in lines[3]) == (True, True)
    assert [(verse.syllables, verse.rhyme) for verse in scanned(text, tmp_path)] == [(11, each) for each in "ABABCBC"]
    for subject, cause in (("di un", "no word"), ("sole luna mare neve", "4 words for 3"), ("la" * 15, "fits in no")):
        with pytest.raises(InputError, match=cause):
            texts(poet, subject=subject)


def test_a_first_line_and_a_scheme_are_followed(poet, tmp_path):
    line = "L'azzurro della sera è senza odore"
    (text,) = texts(poet, scheme="ABBA", first_line=line)
    assert text.startswith(line + "\n")
    assert "".join(verse.rhyme for verse in scanned(text, tmp_path)) == "ABBA"
    with pytest.raises(InputError, match="too few words that rhyme with 'fegato'"):
        texts(poet, first_line="mi duole il fegato")
    with pytest.raises(InputError, match="too few rhymes with 9 words"):
        texts(poet, scheme="A" * 9)


@pytest.mark.parametrize("family", ["gpt2", "llama2", "gemma3"])
def test_any_causal_model_keeps_the_meter_and_the_rhyme(family, tiny_model, corpus, tmp_path):
    (poem,) = write_poems(tiny_model(family), verse=corpus).poems
    assert [(verse.syllables, verse.rhyme) for verse in scanned(poem.text, tmp_path)] == [(11, each) for each in "ABA"]
    assert set(bare(poem.text)) <= set(bare(corpus.read_text("utf-8")))
    assert "  " not in poem.text


def test_no_verse_is_padded_with_scraps(tiny_model, corpus, tmp_path):
    """A model that knows nothing likes them best, as they are short and cost no syllable."""
    (path := tmp_path / "scraps.txt").write_text(
        corpus.read_text("utf-8") + "S’ e ’l vento d’ la sera si riposa", "utf-8"
    )
    text = write_poems(tiny_model(), verse=path, options=WritePoemsOptions(tercets=3)).poems[0].text
    assert not re.search(r"S’|d’|(?<![aeiouà] )(?<![aeiouà][,;:.!?] )’l|’l[^ ]", text)
    assert not re.search(r"\b(il|la|si|mi|e|non)( \1\b|[,;:.!?])", text)


def test_a_pretrained_model_is_transferred_to_the_poet(tiny_model, tmp_path):
    corpus, test = verse_file(tmp_path / "poet.txt", 250, seed=0), verse_file(tmp_path / "test.txt", 9, seed=2)
    before, after = (
        train_poet(corpus, start_from=tiny_model(), test=test, out=tmp_path / str(n), options=replace(STEPS, steps=n))
        for n in (1, 20)
    )
    assert after.test_perplexity < before.test_perplexity
    assert "".join(verse.rhyme for verse in scanned(texts(after.out)[0], tmp_path)) == "ABA"
    with pytest.raises(InputError, match=r"test\.txt"):
        train_poet(test, start_from=tiny_model(), out=tmp_path / "small", options=STEPS)


def test_a_seed_repeats(poet):
    assert texts(poet, samples=2) == texts(poet, samples=2) != texts(poet, samples=2, seed=1)


def test_select_keeps_the_best_samples(poet):
    options = WritePoemsOptions(method="select", samples=40, keep=40)
    every = write_poems(poet, options=options).poems
    assert write_poems(poet, options=replace(options, keep=3)).poems == every[:3]
    assert every[0].score == max(poem.score for poem in every) > every[-1].score
    chain = write_poems(poet, options=replace(options, samples=200, keep=1, tercets=2)).poems[0].text.split("\n\n")
    assert (len(chain), chain[-1].count("\n")) == (3, 0)
    studied = load_poet(Path(poet))
    assert not any(studied.has_written(line) for poem in every for line in poem.text.split("\n"))


def test_the_scores_are_the_papers(poet):
    studied, scheme = load_poet(Path(poet)), [[0, 1, 0]]
    good = ["la luce della sera si riposa", "il vento sopra il mare va lontano", "la notte della terra come rosa"]
    assert four_scores([good], scheme, studied) == pytest.approx((1, 3, 1, 19 * 0.05))
    # Two verses, one of them four syllables short, and one unknown word among ten.
    assert four_scores([[good[0], "la luna della sera"]], scheme, studied) == pytest.approx(
        (0, 1 - 3, -1, 9 * 0.05 - 1)
    )


def test_stages_share_the_steps_and_no_stage_may_be_copied(corpus, tmp_path):
    earlier, test = verse_file(tmp_path / "earlier.txt", 40, seed=1), verse_file(tmp_path / "test.txt", 9, seed=2)
    result = train_poet([earlier, corpus], test=test, out=tmp_path / "both", options=STEPS)
    untrained = train_poet(corpus, test=test, out=tmp_path / "none", options=replace(STEPS, steps=0))
    assert 0 < result.stages[0].steps < result.stages[1].steps == 40 - result.stages[0].steps
    assert (result.meter, result.language) == (11, "it")
    assert result.test_perplexity < untrained.test_perplexity / 2
    line = earlier.read_text("utf-8").splitlines()[2]
    assert load_poet(tmp_path / "both").has_written(line.upper() + "!")
    assert generate(tmp_path / "both", "la luce").samples[0].startswith("la luce")


def test_english_verse_keeps_its_poets_length(tmp_path):
    chance, ends = random.Random(0), ["night", "light", "sight", "bright", "day", "way", "play", "stay"]
    words = ["the", "winter", "summer", "cold", "and", "long", "morning", "was", "in", "my"]
    lines = [" ".join([*chance.sample(words, 5), chance.choice(ends)]) for _ in range(200)]
    (path := tmp_path / "en.txt").write_text("\n".join(lines))
    result = train_poet(path, out=tmp_path / "en", options=replace(STEPS, steps=5, language="en"))
    path.write_text(texts(result.out, scheme="AABB")[0])
    verses = scan_verses(path, language="en").verses
    assert [(verse.syllables, verse.rhyme) for verse in verses] == [(result.meter, letter) for letter in "AABB"]


def test_the_commands(poet, corpus):
    def run(*arguments):
        return CliRunner().invoke(app, ["poem", *map(str, arguments)], catch_exceptions=False).stdout

    assert json.loads(run("write", poet, "--json"))["poems"][0]["text"] + "\n" == run("write", poet)
    assert re.search(r"Metre: endecasillabo.\n.*\n\nHendecasyllables: 450 of 450", run("scan", corpus))


def test_a_folder_that_is_no_poet_or_is_damaged_is_refused(poet, tmp_path):
    with pytest.raises(InputError, match="no folder that `poem train` wrote"):
        write_poems(tmp_path)
    (shutil.copytree(poet, tmp_path / "copy") / "poet.json").write_text('{"format_version": 1}')
    with pytest.raises(InputError, match="damaged"):
        write_poems(tmp_path / "copy")
