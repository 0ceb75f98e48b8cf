"""What would help next, more text or more time, from the learning curve."""

import numpy as np

from lmgraft.jobs.grafting.outcome import Advice, Training

MANY_PASSES, SOME_PASSES = 3, 1.5  # over the corpus
STEEP = 0.02  # the fall of validation's bits over the second half of the steps


def advise(training: Training, corpus_tokens: float, corpus_share: float) -> Advice:
    """Text that a run has no time to read cannot help it, and text that it knows by heart teaches it no more.

    `corpus_share` is the part of the training's tokens that came from the corpus.
    """
    passes, gain = training.tokens * corpus_share / corpus_tokens, _late_gain(training)
    read = f"{passes:.0%} of the corpus" if passes < 1 else f"the corpus {passes:.1f} times"
    curve = f"{'fell' if gain >= 0 else 'rose'} by {abs(gain):.1%} over the second half of the steps"
    facts = f"training read {read}, and validation's bits {curve}"
    spent = passes >= MANY_PASSES or (passes >= SOME_PASSES and gain < STEEP)
    if spent or (training.stop in ("passes", "plateau") and passes >= 1):
        return Advice(more="text", passes=passes, late_gain=gain, text=f"More text would help most: {facts}.")
    text = f"More time would help most: {facts}."
    if training.stop == "plateau":
        text += " It stopped by itself with text unread, so name --steps, or lower --learning-rate."
    return Advice(more="time", passes=passes, late_gain=gain, text=text)


def _late_gain(training: Training) -> float:
    if len(training.curve) < 2:
        return 0.0
    steps, bits = zip(*((point.step, point.bits_per_byte) for point in training.curve), strict=True)
    # Loss falls with the logarithm of the steps, so a straight line between two early points would lie far too high.
    return float(1 - bits[-1] / np.interp(np.log1p(steps[-1] / 2), np.log1p(steps), bits))
