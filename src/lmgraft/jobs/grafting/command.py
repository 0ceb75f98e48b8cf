"""`lmgraft transfer`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import (
    Arithmetic,
    Device,
    Json,
    Minutes,
    Model,
    Overwrite,
    Seed,
    Steps,
    TextField,
    Track,
    TrustRemoteCode,
    print_json,
    print_table,
    print_text,
    print_warnings,
)
from lmgraft.errors import InputError
from lmgraft.jobs.grafting.options import CoreChoice, Initialisation, TransferMethod, TransferOptions, VocabularyChoice
from lmgraft.jobs.grafting.outcome import TransferResult, compared
from lmgraft.jobs.grafting.report.verdict import account, outlook
from lmgraft.training.launcher import is_follower


def transfer(
    model: Model,
    corpus: Annotated[
        list[str] | None,
        typer.Argument(metavar="CORPUS", help="Files, folders or hf:OWNER/NAME in the new language."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write. Required, but for a dry run.")] = None,
    test: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A text to compare the models on; repeatable.")
    ] = None,
    minutes: Minutes = TransferOptions.minutes,
    steps: Steps = TransferOptions.steps,
    vocabulary: Annotated[
        VocabularyChoice, typer.Option(case_sensitive=False, help="The source's, with new tokens added, or a new one.")
    ] = TransferOptions.vocabulary,
    vocabulary_size: Annotated[
        int | None, typer.Option(help="Tokens that extend adds, or all that replace makes. Default: by corpus size.")
    ] = TransferOptions.vocabulary_size,
    core: Annotated[
        CoreChoice, typer.Option(case_sensitive=False, help="How the pretrained layers are trained.")
    ] = TransferOptions.core,
    context: Annotated[
        int | None, typer.Option(help="Tokens in a training sequence. Default: 256.")
    ] = TransferOptions.context,
    batch_size: Annotated[
        int | None, typer.Option(help="Sequences in a step. Default: by device.")
    ] = TransferOptions.batch_size,
    gradient_accumulation: Annotated[
        int | None, typer.Option(help="Parts in which a step is taken, to save memory. Default: as few as fit.")
    ] = TransferOptions.gradient_accumulation,
    gradient_checkpointing: Annotated[
        bool | None, typer.Option(help="Compute each layer twice, to save memory. Default: only if needed.")
    ] = TransferOptions.gradient_checkpointing,
    learning_rate: Annotated[
        float | None, typer.Option(help="The core's peak rate; the other parts keep in step. Default: by model.")
    ] = TransferOptions.learning_rate,
    keep_text: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Source-language text to mix in, against forgetting.")
    ] = None,
    keep_share: Annotated[float, typer.Option(help="Its share of the sequences.")] = TransferOptions.keep_share,
    chat: Annotated[Path | None, typer.Option(help="Conversations to mix in, as JSON Lines.")] = None,
    chat_share: Annotated[float, typer.Option(help="Their share of the sequences.")] = TransferOptions.chat_share,
    method: Annotated[
        TransferMethod, typer.Option(case_sensitive=False, help="zero-shot needs no CORPUS, and trains no core.")
    ] = TransferOptions.method,
    vectors: Annotated[Path | None, typer.Option(help="The new language's word vectors, frequent first.")] = None,
    dictionary: Annotated[
        Path | None, typer.Option(help="Pairs of words or phrases, the model's language first.")
    ] = None,
    refine: Annotated[
        bool, typer.Option(help="Also align the vectors by pairs beyond the dictionary's.")
    ] = TransferOptions.refine,
    phrases: Annotated[bool, typer.Option("--phrases", help="Make frequent expressions single tokens.")] = False,
    init: Annotated[
        Initialisation, typer.Option(case_sensitive=False, help="Where the rows of new tokens come from.")
    ] = TransferOptions.init,
    source_vectors: Annotated[
        Path | None, typer.Option(help="Word vectors of the model's language, for --init wechsel.")
    ] = None,
    seed: Seed = TransferOptions.seed,
    device: Device = TransferOptions.device,
    precision: Arithmetic = TransferOptions.precision,
    text_field: TextField = None,
    report: Annotated[bool, typer.Option(help="Compare the result with the untouched model and baselines.")] = True,
    overwrite: Overwrite = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the last checkpoint of this command.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, time and memory; save nothing.")] = False,
    trust_remote_code: TrustRemoteCode = False,
    track: Track = None,
    as_json: Json = False,
) -> None:
    """Turn a pretrained model into a model of a corpus's language.

    \b
    Example:
      lmgraft transfer distilbert/distilgpt2 da.train.txt --test da.test.txt --minutes 2 --out da-model

    \b
    Example with no corpus, after those of `vectors train`:
      lmgraft transfer distilbert/distilgpt2 --method zero-shot --vectors da.vec --dictionary en-da.txt --out da-zero
    """
    options = TransferOptions(
        minutes=minutes,
        steps=steps,
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        core=core,
        context=context,
        batch_size=batch_size,
        gradient_accumulation=gradient_accumulation,
        gradient_checkpointing=gradient_checkpointing,
        learning_rate=learning_rate,
        keep_text=keep_text or (),
        keep_share=keep_share,
        chat=chat,
        chat_share=chat_share,
        method=method,
        vectors=vectors,
        dictionary=dictionary,
        refine=refine,
        phrases=phrases,
        init=init,
        source_vectors=source_vectors,
        seed=seed,
        device=device,
        precision=precision,
    )
    corpus = corpus or []
    if dry_run:
        forecast = lmgraft.forecast_transfer(
            model, corpus, options=options, text_field=text_field, trust_remote_code=trust_remote_code, progress=True
        )
        if as_json:
            print_json(forecast)
        else:
            _print_sentences(outlook(forecast, bounded=(minutes, steps) != (None, None)))
        return
    if out is None:
        raise InputError("--out is missing; name the folder to write.")
    result = lmgraft.track(lmgraft.transfer, track)(
        model,
        corpus,
        out=out,
        test=test or (),
        options=options,
        text_field=text_field,
        report=report,
        overwrite=overwrite,
        resume=resume,
        trust_remote_code=trust_remote_code,
        progress=True,
    )
    if is_follower():
        return
    print_warnings(result.warnings)
    (print_json if as_json else _print_result)(result)
    if result.training and result.training.stop == "interrupted":
        raise typer.Exit(130)


def _print_sentences(sentences: list[tuple[str, str]]) -> None:
    for label, sentence in sentences:
        print_text(f"{label}: {sentence}")


def _print_result(result: TransferResult) -> None:
    _print_sentences(account(result))
    if report := result.report:
        print_text()
        for sample in report.samples:
            print_text("Sample: " + " ".join(sample.transferred.split()))
    if report and report.tests:
        models = compared(result)
        print_text()
        print_table(
            ["Bits per byte", *models.values(), "Tokens per word", "Overlap"],
            (
                [
                    Path(test.text).name,
                    *(f"{test.bits_per_byte[key]:.3f}" for key in models),
                    "{untouched:.2f} to {transferred:.2f}".format(**test.tokens_per_word),
                    f"{test.overlap:.1%}",
                ]
                for test in report.tests
            ),
        )
        print_text()
        for test in report.tests:
            print_text(f"{Path(test.text).name}: {test.verdict}")
    print_text(f"\nSaved in {result.out}" + (f"; the report is {Path(result.out, 'report.html')}" if report else ""))
