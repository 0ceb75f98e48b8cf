import itertools
import time

import pytest
import torch

from lmgraft import InputError
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run


class TwentyAPass:
    def __len__(self):
        return 20

    def __getitem__(self, step):
        return step


def climb(run, *, best=100.0, passes=1000, loss=lambda module, batch: -module.weight.sum()):
    """Training pushes one weight up from 0 by about 0.1 a step, and validation wants it at `best`."""
    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(module.weight)
    schedule = Schedule(stage="Climbing", groups=[Group([module.weight], 0.1)], passes=passes)
    history = fit(
        module, TwentyAPass(), loss, validate=lambda: abs(module.weight.item() - best), schedule=schedule, run=run
    )
    return module.weight.item(), history


def test_the_given_steps_are_taken_with_a_warm_up_and_a_decay():
    weight, history = climb(Run(steps=50), passes=1)
    # With a constant gradient, each of Adam's steps is the learning rate.
    assert weight == pytest.approx(sum(0.1 * min((step + 1) / 10, 1, (1 - step / 50) / 0.7) for step in range(50)))
    assert (history.points[-1].step, history.stop) == (50, "budget")


def test_the_best_weights_are_kept_rather_than_the_last():
    weight, history = climb(Run(steps=120), best=1.5)
    assert abs(weight - 1.5) == pytest.approx(min(point.validation for point in history.points))
    assert abs(weight - 1.5) < history.points[-1].validation


def test_weights_that_training_only_harms_are_left_as_they_were():
    assert climb(Run(steps=30), best=0)[0] == 0


def test_without_a_budget_training_stops_when_validation_stops_improving():
    _, history = climb(Run(), best=1.5)
    assert history.stop == "plateau"
    assert history.points[-1].step == history.best.step + 3 * 20


def test_training_stops_after_the_useful_passes():
    _, history = climb(Run(), passes=2)
    assert (history.points[-1].step, history.stop) == (40, "passes")


def test_training_ends_at_the_deadline(monkeypatch):
    steps = itertools.count(1)
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])

    def one_second_a_step(module, batch):
        now[0] = next(steps)
        return -module.weight.sum()

    _, history = climb(Run(started=0, deadline=70), loss=one_second_a_step)
    assert (history.points[-1].step, history.stop) == (70, "budget")


def test_a_stage_gets_its_share_of_what_is_left(monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 20)
    stage = Run(started=0, deadline=120, steps=50).share(0.2, pace=3)
    assert (stage.deadline, stage.steps) == (40, 30)


def test_a_loss_that_is_not_a_number_is_an_error():
    with pytest.raises(InputError, match="lower --learning-rate"):
        climb(Run(steps=5), loss=lambda module, batch: module.weight.sum() / 0)
