from dataclasses import replace

import pytest

from lmgraft.jobs.grafting.choice import Choice
from lmgraft.jobs.grafting.rates import factors, source_share

NEW = Choice(mode="keep", size=0, reason="", tokens=70_000, source_weight=0.03)
HALF_KNOWN = replace(NEW, source_weight=0.4)


def test_a_short_run_is_gentle_with_a_language_that_the_source_half_knows():
    assert source_share(HALF_KNOWN) > 2 * source_share(NEW)
    assert factors(HALF_KNOWN, plain=True).core < factors(NEW, plain=True).core / 4


@pytest.mark.parametrize("change", [{"tokens": 10**7}, {"familiar": True}, {"mode": "extend"}])
def test_a_long_run_a_domain_or_new_tokens_are_learned_as_fast_as_a_new_language(change):
    assert factors(replace(HALF_KNOWN, **change), plain=True).core == pytest.approx(
        factors(NEW, plain=True).core, rel=0.1
    )


def test_turns_and_translations_are_learned_faster_than_plain_text():
    assert factors(HALF_KNOWN, plain=False).core > factors(NEW, plain=True).core
