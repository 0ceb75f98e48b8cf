"""`lmgraft encoder`: train an encoder of characters, and use its vectors for tags and senses."""

import re
import time
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Annotated
from unicodedata import normalize

from lmgraft.console.commands import Commands
from lmgraft.console.printing import figure, print_table, print_text
from lmgraft.errors import InputError, require, require_extra, require_utf8
from lmgraft.evaluation.spans import score_tags
from lmgraft.files.lines import open_bytes
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.encoder.inputs import ENCODER, TAGGER, folder_kind, read_untagged, uncut_warnings
from lmgraft.jobs.encoder.options import (
    EmbedResult,
    Kind,
    SenseScores,
    SensesResult,
    TaggedSentence,
    TagOptions,
    TagResult,
    TrainEncoderOptions,
    TrainEncoderResult,
)
from lmgraft.jobs.encoder.sense_files import holds_keys, key_file_of, read_first_senses, read_keys, read_sense_text
from lmgraft.options import (
    Argument,
    Device,
    Option,
    Out,
    Overwrite,
    PathName,
    Seed,
    TextField,
    checked,
)
from lmgraft.text.corpus import Paths, each_path, read_corpus
from lmgraft.text.tagged import read_tagged, read_training_tags, unshared_tags

app = Commands("Word and context vectors from characters, for tags and senses.")

Folder = Annotated[PathName, Argument("DIR", "A folder that `encoder train` wrote.")]

LARGEST_SAMPLE = 500_000_000  # bytes of a corpus
BYTES_A_MINUTE = 10_000_000  # more than two cores train on, and counted in a small share of it
SAVING_SECONDS = 0.5


def train_encoder(
    corpus: Annotated[Paths, Argument("CORPUS", "Files or folders; a sentence a line is best.")],
    *,
    out: Out,
    options: TrainEncoderOptions | None = None,
    text_field: TextField = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> TrainEncoderResult:
    """Train a character-aware encoder of words and contexts on `corpus`."""
    started = time.monotonic()
    options, out = options or TrainEncoderOptions(), Path(out)
    text = read_corpus(corpus, text_field=text_field)
    check_output(out, overwrite=overwrite, inputs=text.paths)
    most = LARGEST_SAMPLE
    if options.minutes is not None and options.steps is None:
        most = min(max(round(options.minutes * BYTES_A_MINUTE), 100_000), most)
    split = text.sample(most, seed=options.seed).split(seed=options.seed)

    from lmgraft.jobs.encoder.pretraining import BATCH_SIZE, WINDOW, pretrain
    from lmgraft.jobs.encoder.saved import save_encoder
    from lmgraft.training.progress import running

    with running(options, started, progress) as run, staged_output(out, overwrite=overwrite) as stage:
        trained, history, words = pretrain(split, options, run.reserve(SAVING_SECONDS))
        save_encoder(trained, stage.folder)
        stage.untrained = run.starved.is_set()
        write_manifest(stage.folder, kind=ENCODER, options=asdict(options), inputs=text.paths)
    return TrainEncoderResult(
        out=str(out),
        parameters=sum(parameter.numel() for parameter in trained.encoder.parameters()),
        corpus_words=words,
        trained_words=history.step * BATCH_SIZE * (WINDOW - 2),
        steps=history.step,
        seconds=run.seconds_used,
        validation_loss=history.best.validation,
    )


@app.printer_of(train_encoder, "train", tracked=True)
def _print_training(result: TrainEncoderResult) -> None:
    """Learn to read words from their characters, and to predict each from the words around it.

    \b
    Example:
      lmgraft encoder train en.txt --minutes 1 --out en-encoder
    """
    print_text(
        f"Trained {result.parameters:,} parameters on {result.trained_words:,} words, from a text of "
        f"{result.corpus_words:,}: {result.steps:,} steps, {result.seconds:.0f} s."
    )
    print_text(f"The validation loss is {result.validation_loss:.2f}; knowing nothing gives 3.35.")
    print_text(f"Saved in {result.out}")


@checked
def embed(
    model: Folder,
    text: Annotated[Paths, Argument("FILE", "The text whose words get vectors.")] = (),
    *,
    out: Annotated[
        PathName | None, Option("The file to write: word2vec text (.vec, .txt) or .npy.", metavar="FILE")
    ] = None,
    kind: Annotated[Kind, Option("Of the spelling, of the words around it, or of both.")] = "word",
    neighbours: Annotated[str | None, Option("List the nearest words.", metavar="WORD")] = None,
    fill: Annotated[str | None, Option("List the words that fit the __ in a line.", metavar="TEXT")] = None,
    top: Annotated[int, Option("How many to list.", least=1)] = 10,
    text_field: TextField = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> EmbedResult:
    """Write the vectors of `text` to a .vec or .npy file, list a word's `neighbours`, or `fill` the __ of a line."""
    folder_kind(model)
    paths = each_path(text)
    if bool(paths) != (out is not None) or not (paths or neighbours is not None or fill is not None):
        raise InputError('give a FILE and --out for its vectors, or --neighbours WORD, or --fill "a __ b".')
    require_utf8("--neighbours or --fill", f"{neighbours}{fill}")
    word, sides = normalize("NFC", neighbours or "").strip(), re.split("_{2,}", normalize("NFC", fill or ""))
    require(neighbours is None or bool(word), "--neighbours", neighbours, "a word")
    require(fill is None or len(sides) == 2, "--fill", fill, 'a line with one gap, as in "a __ b"')
    if out is not None:
        named = re.search(r"\.(?:(?:vec|txt)(?:\.gz)?|npy)$", str(out).lower())
        require(bool(named), "--out", str(out), "a .vec, .txt or .npy file")
        corpus = read_corpus(paths, text_field=text_field)
        output = OutputFiles(paths=[Path(out)], overwrite=overwrite, is_ours=_holds_vectors)
        output.check(corpus.paths)

    from lmgraft.jobs.encoder import embedding
    from lmgraft.jobs.encoder.saved import load_encoder
    from lmgraft.models.hardware import choose_device

    trained, rows = load_encoder(Path(model), choose_device(device)), 0
    if out is not None:
        with output.staged() as [path]:
            rows = embedding.write_embeddings(trained, corpus, kind, path)
    return EmbedResult(
        out=None if out is None else str(out),
        rows=rows,
        dimensions=trained.encoder.dimensions(kind),
        neighbours=embedding.neighbours(trained, word, top) if word else [],
        fill=embedding.fillers(trained, sides[0], sides[1], top) if fill else [],
        warnings=uncut_warnings(corpus.lines() if paths else sides) if trained.tokenized else [],
    )


def _holds_vectors(path: Path) -> bool:
    """Neither format has room for a mark of ours, so its start must do."""
    with open_bytes(path) as stream:
        return bool(re.match(rb"\d+ \d+\n|\x93NUMPY", stream.readline(100)))


@app.printer_of(embed, "embed")
def _print_words(result: EmbedResult, neighbours: str | None) -> None:
    """Write the vectors of a text, or list a word's neighbours, or fill a gap.

    \b
    Examples, after that of `encoder train`:
      lmgraft encoder embed en-encoder en.txt --kind word --out en-words.vec
      lmgraft encoder embed en-encoder --neighbours buton --fill "She __ the door."
    """
    tables = ([f"Near {neighbours}", "Cosine"], result.neighbours), (["In the gap", "Probability"], result.fill)
    for header, found in tables:
        if found:
            print_table(header, ([each.word, f"{each.score:.3f}"] for each in found))
    if result.out:
        print_text(f"Saved {result.rows:,} vectors of {result.dimensions} numbers in {result.out}")


def tag(
    model: Annotated[PathName, Argument("DIR", "An encoder or, without --train, a saved tagger.")],
    *,
    train: Annotated[PathName | None, Option("Tagged sentences to learn from: CoNLL or CoNLL-U.")] = None,
    test: Annotated[PathName | None, Option("Tagged sentences to be scored on.")] = None,
    apply: Annotated[
        PathName | None, Option("Print the tags of this text, a sentence a line, or of this .conll(u) file.")
    ] = None,
    out: Annotated[PathName | None, Option("The folder for the tagger.", metavar="DIR")] = None,
    options: TagOptions | None = None,
    overwrite: Overwrite = False,
    progress: bool = False,
) -> TagResult:
    """Train a tagger on an encoder's vectors, score it on `test`, and tag the file `apply`.

    Without `train`, `model` is the `out` of an earlier call.
    """
    started, options = time.monotonic(), options or TagOptions()
    if train is None and folder_kind(model) != TAGGER:
        raise InputError(f"{model} holds no tagger; add --train FILE, or give the --out of an earlier `encoder tag`.")
    folder_kind(model)
    if train is None and out is not None:
        raise InputError("--out is for a new tagger; add --train, or leave --out out.")
    if (test, apply, out) == (None, None, None):
        raise InputError("nothing would come of this; give --test, --apply or, with --train, --out.")
    training = [] if train is None else read_training_tags(Path(train), options.column)
    testing = [] if test is None else read_tagged(Path(test), column=options.column)
    inputs = [Path(name) for name in (train, test) if name is not None]
    if out is not None:
        check_output(Path(out), overwrite=overwrite, inputs=[*inputs, Path(model), *([Path(apply)] if apply else [])])

    from lmgraft.jobs.encoder.saved import load_encoder, save_encoder
    from lmgraft.jobs.encoder.tagging import load_tagger, train_tagger
    from lmgraft.training.progress import running

    with running(options, started, progress) as run:
        trained = load_encoder(Path(model), run.device)
        saved = None if training else load_tagger(Path(model), trained.encoder)
        with_pos = "pos" in (saved.features.names if saved else options.features)
        text = [] if apply is None else read_untagged(Path(apply), trained.tokenized, with_pos)
        for name, sentences in ((train, training), (test, testing), (apply, text)):
            if with_pos and sentences and not sentences[0].pos:
                raise InputError(f"{name} has no parts of speech beside its tags, which the feature pos needs.")
        tagger = saved or train_tagger(trained.encoder, training, options, run.reserve(SAVING_SECONDS))
    if out is not None:
        with staged_output(Path(out), overwrite=overwrite) as stage:
            save_encoder(trained, stage.folder)
            tagger.save(stage.folder)
            stage.untrained = run.starved.is_set()
            write_manifest(stage.folder, kind=TAGGER, options=asdict(options), inputs=inputs, models=[model])
    uncut = uncut_warnings(" ".join(each.words) for each in text)
    given = zip(text, tagger.tag(text), strict=True)
    return TagResult(
        out=None if out is None else str(out),
        features=tagger.features.names,
        seconds=run.seconds_used,
        **(asdict(score_tags([each.tags for each in testing], tagger.tag(testing))) if testing else {}),
        sentences=[TaggedSentence(words=each.words, tags=tags) for each, tags in given],
        warnings=unshared_tags(str(test), testing, tagger.tagger.tags) + (uncut if trained.tokenized else []),
    )


@app.printer_of(tag, "tag", tracked=True)
def _print_tags(result: TagResult, test: str | None) -> None:
    """Train a tagger of chunks, names or parts of speech on the encoder's vectors, score it, and apply it.

    \b
    Examples, after that of `encoder train`:
      lmgraft encoder tag en-encoder --train en.train.iob2 --test en.test.iob2 --out tagger
      lmgraft encoder tag tagger --apply questions.test.txt
    """
    for sentence in result.sentences:
        print_text("".join(f"{word}\t{tag}\n" for word, tag in zip(sentence.words, sentence.tags, strict=True)))
    if test:
        scores = (figure(each, ".4f") for each in (result.f1, result.precision, result.recall, result.accuracy))
        print_table(["Features", "F1", "Precision", "Recall", "Right tags"], [[",".join(result.features), *scores]])
    if result.out:
        print_text(f"Saved in {result.out}")


@checked
def disambiguate(
    model: Folder,
    *,
    train: Annotated[PathName, Option("Sense-tagged XML to learn from, such as semcor.data.xml.")],
    test: Annotated[PathName, Option("XML whose instances get a sense.")],
    train_keys: Annotated[PathName | None, Option("Default: NAME.gold.key.txt beside NAME.data.xml.")] = None,
    test_keys: Annotated[PathName | None, Option("Likewise; they are needed only for a score.")] = None,
    wordnet: Annotated[
        PathName | None, Option("WordNet's index.sense, for the first sense of lemmas that training lacks.")
    ] = None,
    out: Annotated[PathName | None, Option("The key file to write.", metavar="FILE")] = None,
    context: Annotated[bool, Option("Use the encoder's context vector.")] = True,
    seed: Seed = 0,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> SensesResult:
    """Learn word senses from the XML file `train`, and give those of `test`. Keys are looked for beside each."""
    require_extra("sklearn", extra="encoder")
    folder_kind(model)
    training, testing = read_sense_text(Path(train)), read_sense_text(Path(test))
    train_key_file, test_key_file = (
        Path(train_keys or key_file_of(Path(train))),
        Path(test_keys or key_file_of(Path(test))),
    )
    if not train_key_file.exists():
        raise InputError(f"{train_key_file} does not exist; name the keys of {train} with --train-keys.")
    keys, right = (
        read_keys(train_key_file, training),
        read_keys(test_key_file, testing) if test_keys or test_key_file.exists() else {},
    )
    if not right and out is None:
        raise InputError(f"{test} has no keys beside it to be scored by; give --test-keys, or --out for the answers.")
    first = {} if wordnet is None else read_first_senses(Path(wordnet))
    if out is not None:
        output = OutputFiles(paths=[Path(out)], overwrite=overwrite, is_ours=holds_keys)
        output.check([Path(train), Path(test), train_key_file, *([test_key_file] if right else [])])

    from lmgraft.jobs.encoder import senses
    from lmgraft.jobs.encoder.saved import load_encoder
    from lmgraft.models.hardware import choose_device

    encoder = load_encoder(Path(model), choose_device(device)).encoder if context else None
    usual = senses.most_frequent(training, keys, testing, first)
    answers = usual | senses.disambiguate(training, keys, testing, encoder, seed)
    if out is not None:
        with output.staged() as [path]:
            path.write_text("".join(f"{name} {sense}\n" for name, sense in answers.items()), encoding="utf-8")
    sets: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for name in right:
        if found := re.match(r"([^.]+)\.d\d+\.s\d+", name):
            sets[found[1]][name] = right[name]
    instances = sum(bool(word.id) for sentence in testing for word in sentence)
    unanswered, way_out = instances - len(answers), "" if wordnet else "; add --wordnet to give them their first sense"
    warning = f"{unanswered:,} instances have a lemma that training lacks, and no answer{way_out}."
    return SensesResult(
        out=None if out is None else str(out),
        instances=instances,
        backed_off=len(usual) - len(senses.most_frequent(training, keys, testing, {})),
        unanswered=unanswered,
        f1=senses.f1(answers, right) if right else None,
        most_frequent_f1=senses.f1(usual, right) if right else None,
        sets={
            name: SenseScores(instances=len(own), f1=senses.f1(answers, own), most_frequent_f1=senses.f1(usual, own))
            for name, own in sets.items()
        },
        warnings=[warning] * bool(unanswered),
    )


@app.printer_of(disambiguate, "senses")
def _print_senses(result: SensesResult) -> None:
    """Tell word senses apart, with a linear SVM for each lemma.

    \b
    Example, after that of `encoder train`:
      lmgraft encoder senses en-encoder --train senses/train.data.xml --test senses/test.data.xml --out test.key
    """
    if result.f1 is not None:
        rows = [(name, each.instances, each.f1, each.most_frequent_f1) for name, each in result.sets.items()]
        print_table(
            ["Set", "Instances", "F1", "Most frequent sense"],
            (
                [name, f"{count:,}", f"{f1:.4f}", figure(usual, ".4f")]
                for name, count, f1, usual in [*rows, ("All", result.instances, result.f1, result.most_frequent_f1)]
            ),
        )
    if result.out:
        print_text(f"Saved in {result.out}")
