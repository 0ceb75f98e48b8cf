import random
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch

from lmgraft import GenerateOptions, InputError, TrainAttributeOptions, generate, load_model, train_attribute
from lmgraft.decoding.steering.attributes import Direction, Label, Words
from lmgraft.decoding.steering.choice import choice_probs
from lmgraft.decoding.steering.classifier import load_classifier
from lmgraft.decoding.steering.plug_and_play import PlugAndPlay
from lmgraft.decoding.steering.space import TokenSpace
from lmgraft.decoding.steering.tilt import Tilted

NOTHING = torch.zeros(1, 0, dtype=torch.long)


@pytest.fixture(scope="module", params=["gpt2", "llama3"])
def folder(request, tmp_path_factory):
    return tiny.save_model(request.param, tmp_path_factory.mktemp("lively"), lively=True)


@pytest.fixture(scope="module")
def model(folder):
    return load_model(folder, device="cpu")


@pytest.fixture(scope="module")
def classifier(folder, tmp_path_factory):
    chance, path = random.Random(0), tmp_path_factory.mktemp("labelled") / "texts.csv"
    words = {"Trees": ["tree", "branch", "twig"], "tools": ["knife", "tape", "roll"]}
    rows = [f"{label};{' '.join(chance.choices(own, k=6))}" for label, own in words.items() for _ in range(100)]
    path.write_text("\n".join(["Label;Text", *rows]))
    options = TrainAttributeOptions(steps=80, precision="fp32")
    return train_attribute(folder, path, out=path.parent / "out", options=options)


def ids_of(model, *texts):
    return torch.tensor([model.tokenizer.encode(text)[:4] for text in texts])


@pytest.mark.parametrize("method", [Tilted, PlugAndPlay])
def test_a_word_becomes_likelier_and_the_weights_stay(model, method):
    space, ids = TokenSpace(model), ids_of(model, "The orchard stands on the side")
    before, token = [each.clone() for each in model.network.parameters()], space.spell("tree")[0]
    for attribute in (Words(space, ["tree"]), Direction(space, space.rows[space.spell("the")[0]])):
        plain, steered = model.step(ids, None)[0], method(model, [attribute]).step(ids, None)[0]
        assert steered.exp().sum().item() == pytest.approx(1, abs=1e-4)
        mass = [attribute.log_prob(NOTHING, each.exp(), None) for each in (plain, steered)]
        assert mass[1] > mass[0]
    assert method(model, [Words(space, ["tree"])]).step(ids, None)[0][0, token] > plain[0, token]
    assert all(map(torch.equal, before, model.network.parameters()))
    assert all(each.grad is None for each in model.network.parameters())


@pytest.mark.parametrize("method", ["tilt", "plug-and-play"])
def test_without_strength_the_text_is_the_unsteered_one(folder, tmp_path, method):
    (words := tmp_path / "words.txt").write_text("tree\nold branch\n")
    shared = {"samples": 3, "max_tokens": 8, "device": "cpu"}
    plain = generate(folder, "The orchard", options=GenerateOptions(**shared))
    options = GenerateOptions(toward=words, steering=method, strength=0, **shared)
    assert generate(folder, "The orchard", options=options) == plain
    assert (
        generate(folder, "The orchard", options=GenerateOptions(toward=words, steering=method, strength=5, **shared))
        != plain
    )


def test_plug_and_play_steers_each_row_of_a_batch_as_if_it_were_alone(model):
    steered = PlugAndPlay(model, [Words(TokenSpace(model), [word]) for word in ("tree", "knife")])
    ids, following = ids_of(model, "The orchard stands on the side", "She cuts a branch from it"), torch.tensor([[70]])
    together = steered.step(following, steered.step(ids, None)[1].select(torch.tensor([1])))[0]
    alone = steered.step(following, steered.step(ids[1:], None)[1])[0]
    assert torch.allclose(together, alone, atol=1e-3)


def test_a_phrase_that_has_begun_is_pulled_to_its_end(model):
    space = TokenSpace(model)
    words, ids = Words(space, ["south side"]), space.spell("south side")
    for size in range(1, len(ids)):
        assert words.pull(torch.tensor([ids[:size]])).argmax() == ids[size]


def test_a_classifier_learns_its_labels_and_steers_to_either(model, classifier):
    assert classifier.labels == ["tools", "trees"]
    assert classifier.validation_accuracy > 0.9
    space, loaded = TokenSpace(model, sharp=False), load_classifier(Path(classifier.out), model)
    tools, trees = (Label(space, loaded, number) for number in (0, 1))
    knife = space.spell("knife")
    assert tools.pull(NOTHING)[0, knife].sum() > 0 > trees.pull(NOTHING)[0, knife].sum()
    ids = ids_of(model, "The orchard stands on the side")
    states = [PlugAndPlay(model, [label], strength=5).step(ids, None)[1].hidden / 3 for label in (tools, trees)]
    assert loaded.log_probs(states[0])[0, 0] > loaded.log_probs(states[1])[0, 0]


def test_what_cannot_be_steered_towards_is_named(folder, classifier, tiny_model, trained, tmp_path):
    np.save(tmp_path / "short.npy", np.ones(3))
    (tmp_path / "words.txt").write_text("tree")
    for model, toward, cause in [
        (folder, f"{classifier.out}:birds", "it has tools, trees"),
        (tiny_model("qwen2"), f"{classifier.out}:Trees", "trained on another model"),
        (folder, tmp_path / "short.npy", "save 32 numbers"),
        (folder, tmp_path / "absent.txt", "does not exist"),
        (trained("ngram"), tmp_path / "words.txt", "no Hugging Face model"),
    ]:
        with pytest.raises(InputError, match=cause):
            generate(model, "The", options=GenerateOptions(toward=toward))


def test_the_attribute_that_the_text_is_near_is_chosen_until_it_has_come_up(model):
    space = TokenSpace(model)
    both, tree = [Words(space, ["tree"]), Words(space, ["knife"])], space.spell("tree")
    lead = (both[0].pull(NOTHING) - both[1].pull(NOTHING))[0]
    logits = torch.full((2, len(space.rows)), -30.0)
    logits[:, [lead.argmax(), lead.argmin()]] = torch.tensor([[6.0, 0.0], [0.0, 6.0]])
    log_probs = logits.log_softmax(1)
    assert choice_probs(both, log_probs, NOTHING.expand(2, 0)).argmax(1).tolist() == [0, 1]
    assert choice_probs(both, log_probs[:1], torch.tensor([tree])).argmax(1).tolist() == [1]


@pytest.mark.parametrize("method", ["tilt", "plug-and-play"])
def test_several_attributes_each_get_a_score_for_each_sample(folder, classifier, tmp_path, method):
    (tmp_path / "tree.txt").write_text("tree")
    toward = [str(tmp_path / "tree.txt"), f"{classifier.out}:tools", f"{classifier.out}:trees"]
    options = GenerateOptions(toward=toward, steering=method, strength=5, samples=2, max_tokens=6, device="cpu")
    result = generate(folder, "The orchard", options=options)
    for sample, scores in zip(result.samples, result.attributes, strict=True):
        assert [each.toward for each in scores] == toward
        assert [sum(each.score for each in scores), sum(each.chosen for each in scores)] == pytest.approx([1, 1])
        assert scores[0].hits <= sample.count(" tree")
