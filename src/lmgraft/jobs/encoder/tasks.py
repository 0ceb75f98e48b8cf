"""`encoder tag` and `encoder senses`."""

import re
import time
from collections import defaultdict
from dataclasses import asdict
from os import PathLike
from pathlib import Path

from lmgraft.errors import InputError, require, require_extra
from lmgraft.evaluation.spans import score_tags
from lmgraft.files.lines import format_suffix
from lmgraft.files.manifest import write_manifest
from lmgraft.files.output import check_output, staged_output
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.encoder.encoder import SAVING_SECONDS, TAGGER, folder_kind, uncut_warnings
from lmgraft.jobs.encoder.options import SenseScores, SensesResult, TaggedSentence, TagOptions, TagResult
from lmgraft.jobs.encoder.sense_files import holds_keys, key_file_of, read_first_senses, read_keys, read_sense_text
from lmgraft.text.corpus import read_corpus
from lmgraft.text.tagged import LONGEST_SENTENCE, MOST_WORDS, Tagged, read_tagged, read_training_tags, unshared_tags

Name = str | PathLike[str]
COLUMN_FILES = (".conll", ".conllu", ".iob", ".iob2", ".bio")


def tag(
    model: Name,
    *,
    train: Name | None = None,
    test: Name | None = None,
    apply: Name | None = None,
    out: Name | None = None,
    options: TagOptions | None = None,
    overwrite: bool = False,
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
    lessons = [] if train is None else read_training_tags(Path(train), options.column)
    exam = [] if test is None else read_tagged(Path(test), column=options.column)
    inputs = [Path(name) for name in (train, test) if name is not None]
    if out is not None:
        check_output(Path(out), overwrite=overwrite, inputs=[*inputs, Path(model), *([Path(apply)] if apply else [])])

    from lmgraft.jobs.encoder.saved import load_encoder, save_encoder
    from lmgraft.jobs.encoder.tagging import load_tagger, train_tagger
    from lmgraft.training.progress import progress_display
    from lmgraft.training.run import start_run

    with progress_display(progress) as show:
        run = start_run(options, started=started, progress=show)
        trained = load_encoder(Path(model), run.device)
        saved = None if lessons else load_tagger(Path(model), trained.encoder)
        with_pos = "pos" in (saved.features.names if saved else options.features)
        text = [] if apply is None else _untagged(Path(apply), trained.tokenized, with_pos)
        for name, sentences in ((train, lessons), (test, exam), (apply, text)):
            if with_pos and sentences and not sentences[0].pos:
                raise InputError(f"{name} has no parts of speech beside its tags, which the feature pos needs.")
        tagger = saved or train_tagger(trained.encoder, lessons, options, run.reserve(SAVING_SECONDS))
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
        **(asdict(score_tags([each.tags for each in exam], tagger.tag(exam))) if exam else {}),
        sentences=[TaggedSentence(words=each.words, tags=tags) for each, tags in given],
        warnings=unshared_tags(str(test), exam, tagger.tagger.tags) + (uncut if trained.tokenized else []),
    )


def _untagged(path: Path, tokenized: bool, with_pos: bool) -> list[Tagged]:
    if with_pos or format_suffix(path) in COLUMN_FILES:
        return read_tagged(path, tags_needed=False)

    from lmgraft.jobs.encoder.pretraining import splitter

    sentences, total = [], 0
    for words in map(splitter(tokenized), read_corpus(path).lines()):
        if (total := total + len(words)) > MOST_WORDS or len(words) > LONGEST_SENTENCE:
            raise InputError(f"{path} has over {MOST_WORDS:,} words, or {LONGEST_SENTENCE:,} in a line; divide it.")
        sentences.append(Tagged(words, [], []))
    return sentences


def disambiguate(
    model: Name,
    *,
    train: Name,
    test: Name,
    train_keys: Name | None = None,
    test_keys: Name | None = None,
    wordnet: Name | None = None,
    out: Name | None = None,
    context: bool = True,
    seed: int = 0,
    device: str = "auto",
    overwrite: bool = False,
) -> SensesResult:
    """Learn word senses from the XML file `train`, and give those of `test`. Keys are looked for beside each."""
    require(0 <= seed < 2**32, "--seed", seed, "from 0 to 4,294,967,295")
    require_extra("sklearn", extra="encoder")
    folder_kind(model)
    lessons, exam = read_sense_text(Path(train)), read_sense_text(Path(test))
    taught, marked = Path(train_keys or key_file_of(Path(train))), Path(test_keys or key_file_of(Path(test)))
    if not taught.exists():
        raise InputError(f"{taught} does not exist; name the keys of {train} with --train-keys.")
    keys, right = read_keys(taught, lessons), read_keys(marked, exam) if test_keys or marked.exists() else {}
    if not right and out is None:
        raise InputError(f"{test} has no keys beside it to be scored by; give --test-keys, or --out for the answers.")
    first = {} if wordnet is None else read_first_senses(Path(wordnet))
    if out is not None:
        output = OutputFiles(paths=[Path(out)], overwrite=overwrite, is_ours=holds_keys)
        output.check([Path(train), Path(test), taught, *([marked] if right else [])])

    from lmgraft.jobs.encoder import senses
    from lmgraft.jobs.encoder.saved import load_encoder
    from lmgraft.models.hardware import choose_device

    encoder = load_encoder(Path(model), choose_device(device)).encoder if context else None
    usual = senses.most_frequent(lessons, keys, exam, first)
    answers = usual | senses.disambiguate(lessons, keys, exam, encoder, seed)
    if out is not None:
        with output.staged() as [path]:
            path.write_text("".join(f"{name} {sense}\n" for name, sense in answers.items()), encoding="utf-8")
    sets: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for name in right:
        if found := re.match(r"([^.]+)\.d\d+\.s\d+", name):
            sets[found[1]][name] = right[name]
    instances = sum(bool(word.id) for sentence in exam for word in sentence)
    return SensesResult(
        out=None if out is None else str(out),
        instances=instances,
        backed_off=len(usual) - len(senses.most_frequent(lessons, keys, exam, {})),
        unanswered=instances - len(answers),
        f1=senses.f1(answers, right) if right else None,
        most_frequent_f1=senses.f1(usual, right) if right else None,
        sets={
            name: SenseScores(instances=len(own), f1=senses.f1(answers, own), most_frequent_f1=senses.f1(usual, own))
            for name, own in sets.items()
        },
    )
