"""The transfer that has no corpus, and so trains nothing."""

from lmgraft.jobs.grafting.choice import choose_for_words
from lmgraft.jobs.grafting.core import Core
from lmgraft.jobs.grafting.folding import Folded, fold_graft
from lmgraft.jobs.grafting.material import Words
from lmgraft.jobs.grafting.options import TransferOptions
from lmgraft.jobs.grafting.outcome import Plan, WordFacts
from lmgraft.jobs.grafting.training import precision_name
from lmgraft.jobs.grafting.vocabulary import can_change
from lmgraft.jobs.grafting.zero_shot.start import require_own_head, start_from_words
from lmgraft.jobs.grafting.zero_shot.wording import fit_wording
from lmgraft.models.pretrained import Pretrained
from lmgraft.training.run import Run


def zero_shot(
    source: Pretrained, core: Core, words: Words, options: TransferOptions, run: Run
) -> tuple[Folded, Plan, WordFacts]:
    """The source's network gets new rows and a new head, in place."""
    require_own_head(source, core)
    backend = source.tokenizer.backend
    choice = choose_for_words(options, changeable=can_change(backend), chat=source.chats)
    wording = fit_wording(source, words, [], choice, options, run)
    run.announce("Fitting the translation layers")
    start = start_from_words(source, core, wording, run)
    plan = Plan(
        vocabulary=choice.mode,
        reason=choice.reason,
        vocabulary_size=wording.tokenizer.size,
        source_vocabulary_size=source.tokenizer.size,
        core="frozen",
        context=0,
        batch_size=0,
        gradient_accumulation=0,
        gradient_checkpointing=False,
        learning_rate=0,
        keep_share=0,
        chat_share=0,
        device=str(run.device),
        processes=1,
        precision=precision_name(run),
    )
    return fold_graft(source, start.graft, wording.vocabulary, start.probe), plan, wording.facts
