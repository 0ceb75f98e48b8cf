import itertools
import time

import pytest
import torch

from lmgraft import InputError
from lmgraft.training.history import Validation
from lmgraft.training.loop import Group, Schedule, fit
from lmgraft.training.run import Run


class TwentyAPass:
    def __len__(self):
        return 20

    def __getitem__(self, step):
        return step


def climb(run, *, best=100.0, epochs=1000, loss=lambda module, batch: -module.weight.sum(), validate=None, **more):
    """Training pushes one weight up from 0 by about 0.1 a step, and validation wants it at `best`."""
    module = torch.nn.Linear(1, 1, bias=False)
    torch.nn.init.zeros_(module.weight)
    schedule = Schedule(stage="Climbing", groups=[Group([module.weight], 0.1)], epochs=epochs, **more)
    history = fit(
        module,
        TwentyAPass(),
        loss,
        validate=validate or (lambda: abs(module.weight.item() - best)),
        schedule=schedule,
        run=run,
    )
    return module.weight.item(), history


def test_the_given_steps_are_taken_with_a_warm_up_and_a_decay():
    weight, history = climb(Run(steps=50), epochs=1)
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


def test_without_patience_the_rate_decays_to_its_end_whatever_validation_says():
    _, history = climb(Run(), best=1.5, epochs=10, patience=None, checks=4)
    assert (history.stop, [point.step for point in history.points]) == ("passes", [0, 50, 100, 150, 200])


def test_training_stops_after_the_useful_epochs():
    _, history = climb(Run(), epochs=2)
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


def test_a_warm_up_by_share_grows_with_the_run():
    weight, _ = climb(Run(steps=200), warm_up=0.25)
    assert weight == pytest.approx(
        sum(0.1 * min((step + 1) / 50, 1, (1 - step / 200) / 0.7) for step in range(200)), 1e-4
    )


@pytest.mark.parametrize(("steps", "rising"), [(50, 10), (20, 6)])
def test_a_short_run_warms_up_for_ten_steps_or_three_tenths_of_its_length(steps, rising):
    weight, _ = climb(Run(steps=steps), warm_up=0.05, decay=1e-9)
    rates = [min(1, max((step + 1) / 10, step / rising)) for step in range(steps)]
    assert weight == pytest.approx(0.1 * sum(rates), 1e-4)


def test_the_rate_is_whole_again_after_an_improvement():
    verdicts = iter([9, 10, 8, 7, 6])  # at steps 0, 20, 40, 60 and 80
    weight, _ = climb(Run(steps=80), validate=lambda: next(verdicts), checks=4, decay=1e-9)
    assert weight == pytest.approx(
        sum(0.1 * min((step + 1) / 10, 1) / (1 + (20 <= step < 40)) for step in range(80)), 1e-4
    )


def test_a_penalty_counts_in_the_choice_of_weights_and_not_in_the_curve():
    verdicts = iter([Validation(9, 0), Validation(8, 0.5), Validation(7, 2)])
    _, history = climb(Run(steps=40), validate=lambda: next(verdicts), checks=2)
    assert ([point.validation for point in history.points], history.best.step) == ([9, 8, 7], 20)


def test_one_huge_gradient_does_not_stall_a_clipped_run():
    def spiking(module, step):
        return -module.weight.sum() * (1e6 if step == 5 else 1)

    steady = climb(Run(steps=50))[0]
    assert climb(Run(steps=50), loss=spiking, largest_gradient=1)[0] == pytest.approx(steady, 1e-4)
    assert climb(Run(steps=50), loss=spiking)[0] < steady / 2
