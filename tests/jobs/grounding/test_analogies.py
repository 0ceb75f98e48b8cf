import json
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from gensim.models import KeyedVectors
from scipy.stats import spearmanr
from torch.nn.functional import cosine_similarity, normalize
from transformers import AutoModel, AutoTokenizer
from typer.testing import CliRunner

from lmgraft import GroundOptions, InputError, evaluate_analogies
from lmgraft.cli import app
from lmgraft.evaluation.spans import tagging_score
from lmgraft.evaluation.task import Mean, Share
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grounding.batches import AnalogyBatches
from lmgraft.jobs.grounding.facts import Entity, Fact, Facts, load_facts
from lmgraft.jobs.grounding.hypothesis import WIKIPEDIA, judge, spearman
from lmgraft.jobs.grounding.losses import analogy_loss
from lmgraft.jobs.grounding.questions import pair_up, questions_of, read_word_analogies
from lmgraft.jobs.grounding.ranking import most_common_hits, overlap_hits, ranks
from lmgraft.jobs.grounding.scoring import outcomes
from lmgraft.jobs.grounding.translations import TranslationBatches
from lmgraft.models.states import load_states
from lmgraft.vectors.files import write_vectors
from lmgraft.vectors.table import WordVectors

CPU = torch.device("cpu")


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def result(line):
    return json.loads(run(line + " --json").stdout)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("subject", [False, True])
def test_ranks_are_those_of_sorting_all_entities_but_the_inputs(data, subject):
    facts = load_facts(data)
    questions = questions_of(facts, pair_up(facts.parts["test"], 3, 0), list(facts.entities), ["en"], "bare")
    vectors = normalize(torch.randn(len(facts.entities), 6, generator=torch.Generator().manual_seed(0)))
    plain, filtered = ranks(vectors, questions, subject=subject)
    for at, (row, name) in enumerate(zip(questions.analogies, questions.properties, strict=True)):
        a, b, c, d = (row[1], row[0], row[3], row[2]) if subject else row
        order = cosine_similarity(vectors[b] - vectors[a] + vectors[c], vectors).argsort(descending=True).tolist()
        ahead = [each for each in order[: order.index(d)] if each not in (a, b, c)]
        wrong = [each for each in ahead if ((name, each, c) if subject else (name, c, each)) not in questions.known]
        assert (plain[at], filtered[at]) == (len(ahead) + 1, len(wrong) + 1)
    assert (filtered < plain).any() == subject
    assert (ranks(vectors[:1].expand_as(vectors).round(), questions)[0] > 100).all()  # a collapsed space wins no tie


def test_word_analogies_score_as_in_gensim():
    torch.manual_seed(0)
    base, words = torch.randn(20, 8), [f"{side}{n}" for side in "ab" for n in range(20)]
    write_vectors(WordVectors(words, torch.cat([base, base + 1 + 0.6 * torch.randn(20, 8)])), Path("w.vec"))
    lines = [f"A{m} b{m} a{n} B{n}\n" for m in range(10) for n in range(10) if m != n]
    Path("q.txt").write_text("".join([": one\n", *lines, ": two\na1 b1 lost b2\n"]))
    theirs = KeyedVectors.load_word2vec_format("w.vec").evaluate_word_analogies("q.txt")[0]
    ours = evaluate_analogies("w.vec", "q.txt")
    assert 0.2 < theirs < 0.95
    assert (ours.properties["one"].p_at_1, ours.properties["two"].p_at_1) == (pytest.approx(theirs), 0)
    assert (ours.coverage, ours.candidates) == (pytest.approx(90 / 91), 41)
    assert sum(band.analogies for band in ours.distances.values()) == 90
    Path("q.txt").write_text("a1 b1 lost b2\n")
    assert evaluate_analogies("w.vec", "q.txt").distances == {}


def test_the_baselines_fall_for_spelling_and_for_common_objects():
    Path("q.txt").write_text(
        "Oslo;Norway;Mexico City;Mexico\n\nMexico City;Mexico;Oslo;Norway\nLyon France Bergen Norway\n", "utf-16"
    )
    questions = read_word_analogies(Path("q.txt"))
    assert overlap_hits(questions.labels["words"], questions).tolist()[0]
    assert most_common_hits(questions).tolist()[1:] == [True, True]
    assert not overlap_hits(["Oslo", "Norway", "Mexico City", "Peru", "Lyon", "Mexico", "Bergen"], questions)[0]


def test_the_verdict_follows_the_figures():
    def verdict(far):
        rows = {name: {"near": 0.5, "far": far(size)} for name, size in WIKIPEDIA.items()}
        return judge(
            {a: {band: SimpleNamespace(p_at_1=p) for band, p in row.items()} for a, row in rows.items()}
        ).verdict

    assert verdict(lambda size: size / 20_000).startswith("Supported")
    assert verdict(lambda size: 100 / size).startswith("Not supported")
    assert verdict(lambda size: 0.6 + size / 20_000).startswith("Not supported")
    assert verdict(lambda size: 0).startswith("Not tested: in every language, far pairs keep 0%")
    first, second = [1, 2, 3, 4, 5, 6], [2, 2, 1, 5, 4, 9]
    assert spearman(first, second)[0] == pytest.approx(spearmanr(first, second).statistic)
    assert spearman([1, 2, 3, 4], [1, 2, 3, 4])[1] == pytest.approx(1 / 24, abs=0.01)


def test_a_batch_holds_each_entity_once_and_the_losses_are_the_proposals(data):
    batch = AnalogyBatches(load_facts(data), ["en"], GroundOptions(loss="contrastive", negatives="type"))[0]
    assert len(set(batch.texts)) == len(batch.texts) < len(batch.analogies) / 10
    vectors = normalize(torch.randn(len(batch.texts), 8))
    a, b, c, d = vectors[batch.analogies].unbind(1)
    right, others = (
        cosine_similarity(b - a + c, d),
        cosine_similarity((b - a + c)[:, None], vectors[batch.negatives], 2),
    )
    contrastive = (1 + (-right).exp()).log() + (1 + others.exp()).log().sum(1)
    assert analogy_loss(vectors, batch, "explicit").isclose((1 - right).mean(), rtol=1e-4)
    assert analogy_loss(vectors, batch, "contrastive").isclose(contrastive.mean(), rtol=1e-4)
    for (*_, given, answer), negatives in zip(batch.analogies.tolist(), batch.negatives.tolist(), strict=True):
        if batch.texts[answer][0] in "lw":
            assert {batch.texts[at][0] for at in negatives} == {batch.texts[answer][0]}
        assert not {given, answer} & set(negatives)


def test_a_common_answer_is_taught_no_more_than_a_rare_one_and_languages_mix():
    """Nine towns in ten lie in land 0, and the others each in a land of their own."""
    known = [Fact("P17", f"t{n}", f"l{n * (n % 10 == 0)}") for n in range(400)]
    entities = {name: Entity({"en": name, "da": name.upper()}) for fact in known for name in fact[1:]}
    batches = AnalogyBatches(Facts(["da", "en"], entities, {}, {"train": known}), ["da", "en"], GroundOptions())
    rows = [[batch.texts[at] for at in row] for batch in map(batches.__getitem__, range(20)) for row in batch.analogies]
    answers = [row[3].lower() for row in rows if row[3][0] in "lL"]
    assert answers.count("l0") / len(answers) < 2 / 40
    assert sum(len({text.islower() for text in row}) == 2 for row in rows) / len(rows) == pytest.approx(7 / 8, abs=0.05)


def test_balanced_figures_weigh_each_property_and_each_answer_alike():
    # Under "one", x is right three times in four. Under "two", z is always.
    Path("q.txt").write_text(": one\np q a x\np q b x\np q c x\np q d y\n: two\nr s e z\nt u f z\n")
    questions = read_word_analogies(Path("q.txt"))
    vectors = normalize(torch.randn(len(questions.labels["words"]), 4))
    found = outcomes(questions, "words", vectors, vectors)
    scores = replace(found, rank=torch.tensor([2, 2, 2, 1, 1, 2.0])).scores()
    assert (scores.macro_most_common_p_at_1, scores.balanced_most_common_p_at_1) == pytest.approx((7 / 8, 3 / 4))
    assert (scores.p_at_1, scores.macro_p_at_1, scores.balanced_p_at_1) == pytest.approx((1 / 3, 3 / 8, 1 / 2))


def test_labels_alone_tie_the_languages_for_entities_that_it_never_saw(bert):
    """In Danish, the words t0 to t9 are s0 to s9."""
    names = list(product(range(10), repeat=3))
    records = [
        {
            "property": "P17",
            "subject": f"Q{100 + at}",
            "object": f"Q{at % 5}",
            "subject_labels": {"en": f"t{a} t{b} t{c}", "da": f"s{a} s{b} s{c}"},
            "object_labels": {"en": f"l{at % 5}", "da": f"l{at % 5}"},
        }
        for at, (a, b, c) in enumerate(names)
    ]
    Path("facts.jsonl").write_text("\n".join(map(json.dumps, records)))
    run("analogies extract facts.jsonl --languages da,en --out data")
    facts = load_facts(Path("data"))
    held = {facts.entities[fact.subject].labels["da"] for fact in facts.parts["test"] + facts.parts["validation"]}
    taught = {label for label, _ in TranslationBatches(facts, facts.languages, 0).pairs["da"]}
    assert (len(held), len(taught), held & taught) == (200, 800, set())
    done = result(f"analogies ground {bert} data --loss labels --steps 100 --layers 2 --learning-rate 0.003 --out new")
    assert done["analogies"] == 0
    assert done["before"]["translation_mrr"] < 0.2 < 0.6 < done["after"]["translation_mrr"]


def test_running_text_moves_less_than_without_the_anchor_and_frozen_weights_stay_exact(bert, data, monkeypatch):
    source, line = load_states(str(bert), CPU), ["Words that it lacks, as it lacks those of the prose."]

    def moved(out):
        result(
            f"analogies ground {bert} {data} --steps 30 --layers 1 --learning-rate 0.003 --precision bf16 --out {out}"
        )
        model = load_states(out, CPU)
        assert model.network.encoder.layer[0].output.dense.weight.equal(
            source.network.encoder.layer[0].output.dense.weight
        )
        return (model.tokens(model.ids(line))[0] - source.tokens(source.ids(line))[0]).square().mean()

    held = moved("held")
    monkeypatch.setattr("lmgraft.jobs.grounding.training.ANCHOR_WEIGHT", 0)
    assert held < 0.5 * moved("free")


def test_grounding_teaches_pairs_that_it_never_saw(bert, data):
    before = result(f"analogies evaluate {bert} {data}")
    done = result(
        f"analogies ground {bert} {data} --steps 150 --layers 2 --learning-rate 0.003 --precision fp32 --out new"
    )
    Path(bert.name).symlink_to(bert)  # where the ungrounded model is looked for
    after = result(f"analogies evaluate new {data} --out report")
    assert before["p_at_1"] < 0.2
    assert all(row["p_at_1"] > 0.8 > row["most_common_p_at_1"] for row in after["languages"].values())
    assert (done["collapsed"], Path(after["distance_model"]).name) == (False, bert.name)
    assert after["languages"]["en"]["translated_p_at_1"] is None
    assert after["subject_filtered_p_at_1"] > after["subject_p_at_1"]
    assert "P17 &lt;b&gt;country" in Path("report/report.html").read_text("utf-8")

    texts = ["t1 s2", "l3"]
    encoded = AutoTokenizer.from_pretrained("new")(texts[:1], return_tensors="pt")
    ours = load_states("new", CPU).texts(texts)
    torch.testing.assert_close(ours[0], AutoModel.from_pretrained("new")(**encoded).last_hidden_state[0].mean(0))
    library = pytest.importorskip("sentence_transformers")
    torch.testing.assert_close(
        ours, library.SentenceTransformer("new", device="cpu").encode(texts, convert_to_tensor=True)
    )


def test_collapse_under_the_explicit_loss_is_reported(bert, data):
    flags = "--steps 80 --layers 2 --learning-rate 0.01 --precision fp32 --entities alias"
    done = result(f"analogies ground {bert} {data} --loss explicit {flags} --out new")
    assert done["collapsed"]
    assert [("alias in da" in each, "collapsed" in each) for each in done["warnings"][:2]] == [
        (True, False),
        (False, True),
    ]


def test_a_word_is_its_first_token_or_in_a_causal_model_its_last(bert, tiny_model):
    sentences = [["t1x", "\u200b", "l2"], ["et"] * 70]
    masked, causal = load_states(str(bert), CPU), load_states(str(tiny_model()), CPU, layer=1)
    found = masked.words(sentences)
    states = masked.network(**masked.tokenizer("t1x l2", return_tensors="pt")).last_hidden_state[0]
    torch.testing.assert_close(found[0], torch.stack([states[1], 0 * states[1], states[3]]))
    assert found[1].shape == (70, 48)
    ids = causal.tokenizer("Ærø is", return_tensors="pt").input_ids
    states = causal.network(ids, output_hidden_states=True).hidden_states[1][0]
    torch.testing.assert_close(
        causal.words([["Ærø", "is"]])[0], states[[len(causal.tokenizer("Ærø").input_ids) - 1, -1]]
    )


def test_probes_find_what_the_states_hold(bert, tiny_model):
    Path("pairs").mkdir()
    Path("pairs/tatoeba.dan-eng.dan").write_text("t1 s1\nt2 s2\nt3 s3\nt4 s4\n\n")
    Path("pairs/tatoeba.dan-eng.eng").write_text("t1 s1\nt2 s2\nt4 s4\nt3 s3")
    for name, tags in {"ner": ["B-LOC", "O"], "pos": ["PROPN", "ADJ"]}.items():
        Path(name).write_text("\n".join(f"t{n % 5} {tags[0]}\ns{n % 7} {tags[1]}\n" for n in range(60)))
    flags = "--tatoeba pairs --ner-train ner --ner-test ner --pos-train pos --pos-test pos"
    for row in result(f"probe {bert} {tiny_model()} {flags}")["models"]:
        assert (row["tatoeba"]["tests"], row["ner"]["mean"], row["pos"]["mean"]) == ({"dan-eng": 0.5}, 1, 1)
    with pytest.raises(InputError, match="takes names such as B-PER"):
        run(f"probe {bert} --ner-train pos --ner-test ner")


def test_fine_tuning_learns_what_frozen_states_lack_and_leaves_the_model_alone(bert, monkeypatch):
    """A label is the parity of two numbers, and a tag that of a number and its place. No sum of vectors tells it."""
    monkeypatch.setattr("lmgraft.evaluation.fine_tuning.LEARNING_RATE", 3e-3)
    rows = [(a, b, "ADJ" if (a + b) % 2 else "NOUN") for a, b in product(range(4), repeat=2)] * 8
    texts = [f"t{a} s{b} unknown{at},{label}\n" for at, (a, b, label) in enumerate(rows)]
    Path("texts.csv").write_text("".join(["text,label\n", *texts]))
    Path("pos").write_text("\n".join(f"t{a} {'AB'[a % 2]}\nt{b} {'BA'[b % 2]}\n" for a, b, _ in rows))
    line = f"probe {bert} {bert} --labelled texts.csv --pos-train pos --pos-test pos --seeds 2"
    frozen, tuned = result(line)["models"][0], result(f"{line} --fine-tune --tuning-steps 100")["models"]
    assert frozen["classifier"]["high"] < 0.8 < tuned[0]["classifier"]["low"]
    assert frozen["pos"]["high"] < tuned[0]["pos"]["low"]
    assert [(len(row["pos"]["seeds"]), row["pos"]["mark"]) for row in tuned] == [(2, None), (2, "tie")]


def test_an_interval_widens_with_the_spread_of_the_seeds():
    def width(*shares):
        score = Mean.of([[Share.of([at < 1000 * share for at in range(1000)])] for share in shares])
        assert score.value == pytest.approx(0.5)
        return score.interval[1] - score.interval[0]

    assert width(0.5, 0.5, 0.5) == pytest.approx(2 * 1.96 * (0.25 / 1000) ** 0.5, abs=0.01)
    assert width(0.3, 0.5, 0.7) > 0.25


def test_f1_by_sentence_is_that_of_the_whole():
    right, given = [["B-PER", "I-PER", "O"], ["O"], ["B-LOC"]], [["B-PER", "O", "B-LOC"], ["O"], ["B-LOC"]]
    assert tagging_score(right, given).value == pytest.approx(2 * 1 / (2 + 3))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("analogies evaluate {bert} {data} --languages de", "the data has da, en"),
        ("analogies evaluate {bert} {data}/../facts.jsonl", "extract` first"),
        ("analogies evaluate {data} {bert}", "give MODEL first"),
        ("analogies evaluate lost.vec {data}", "lost.vec does not exist"),
        ("analogies extract {data}/../facts.jsonl --languages dk,en --out a", "no label in dk; .* such as da,en"),
        ("analogies ground {bert} . --out a", "not a folder that"),
        ("analogies ground {bert} {data} --negatives type --out a", "unless --loss is contrastive"),
        ("analogies ground {bert} {data} --layers 3 --out a", "the model has 2"),
        ("analogies ground {bert} {data} --out {data} --overwrite", "replace the input"),
        ("analogies ground {bert} {data} --loss labels --languages en --out a", "needs two languages"),
        ("probe {bert} --tuning-steps 5", "with --fine-tune"),
        ("probe {bert} --tatoeba {translations} --fine-tune", "needs a task to learn"),
        ("probe {bert} --labelled-train a", "goes with --labelled"),
        ("probe {bert}", "give a MODEL and"),
        ("probe {bert} --pos-train a", "go together"),
        ("probe {bert} --tatoeba {data}", "no two files named like"),
    ],
)
def test_mistakes_are_named(bert, data, line, cause):
    with pytest.raises(InputError, match=cause):
        run(line.format(bert=bert, data=data, translations=sample_path("translations")))
