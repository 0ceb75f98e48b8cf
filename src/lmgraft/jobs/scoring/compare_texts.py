"""`lmgraft compare-texts`: score written texts against references."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import figure, print_table
from lmgraft.errors import InputError
from lmgraft.options import (
    Option,
    Paragraphs,
    PathName,
    TextField,
)
from lmgraft.text.corpus import Paths, each_path
from lmgraft.text.entries import read_entries, without_spacing

app = Commands()

MOST_VECTORS = 500_000


@dataclass(frozen=True, kw_only=True)
class CompareTextsResult:
    """Scores are from 0 to 1, but for a cosine, which can be negative."""

    texts: int
    bleu: float
    bleu_signature: str
    rouge_1: float
    rouge_2: float
    rouge_l: float
    embedding_average: float | None  # None without vectors
    vector_coverage: float | None  # the share of words that have one
    distinct_1: float | None  # None where the outputs have no such n-gram
    distinct_2: float | None
    distinct_3: float | None


def compare_texts(
    outputs: Annotated[PathName, Option("The texts to score, one a line.")],
    references: Annotated[Paths, Option("The right text for each; repeat it for further ones.")],
    *,
    vectors: Annotated[PathName | None, Option("Word vectors, for the embedding average.")] = None,
    text_field: TextField = None,
    paragraphs: Paragraphs = False,
) -> CompareTextsResult:
    """Score the texts of the file `outputs` against those in the same places of each file of `references`."""
    paths = [Path(path) for path in (outputs, *each_path(references))]
    if len(paths) < 2:
        raise InputError("no references were given; name at least one file.")
    written, *wanted = _aligned(paths, [read_entries(path, text_field, paragraphs=paragraphs) for path in paths])

    from lmgraft.evaluation import text_metrics

    similarity = coverage = None
    if vectors is not None:
        from lmgraft.vectors.files import read_vectors

        table = read_vectors(Path(vectors), top=MOST_VECTORS)
        similarity, coverage = text_metrics.embedding_average(written, wanted, table)
        if not coverage:
            raise InputError(f"{vectors} has no word of these texts; give vectors of their language.")
    bleu, signature = text_metrics.bleu(written, wanted)
    rouge_1, rouge_2, rouge_l = text_metrics.rouge(written, wanted)
    return CompareTextsResult(
        texts=len(written),
        bleu=bleu,
        bleu_signature=signature,
        rouge_1=rouge_1,
        rouge_2=rouge_2,
        rouge_l=rouge_l,
        embedding_average=similarity,
        vector_coverage=coverage,
        distinct_1=text_metrics.distinct(written, 1),
        distinct_2=text_metrics.distinct(written, 2),
        distinct_3=text_metrics.distinct(written, 3),
    )


def _aligned(paths: Sequence[Path], files: list[list[str]]) -> list[list[str]]:
    """Empty lines mean nothing, unless texts are missing: then one is an empty output, and line numbers must match."""
    if (same := without_spacing(paths, files)) is not None:
        return same
    filled = [[text for text in texts if text] for texts in files]
    last = max(at for texts in files for at, text in enumerate(texts) if text)
    rows = [row for row in zip(*files, strict=False) if any(row)]
    if min(map(len, files)) > last and all(any(wanted) for _, *wanted in rows):
        # A reference that is missing from one file is taken from another.
        rows = [(output, *(one or max(wanted) for one in wanted)) for output, *wanted in rows]
        return [list(column) for column in zip(*rows, strict=True)]
    odd = next(at for at, texts in enumerate(filled) if len(texts) != len(filled[0]))
    raise InputError(
        f"{paths[0]} holds {len(filled[0]):,} texts and {paths[odd]} {len(filled[odd]):,}; give each output a "
        "reference in the same place, with an empty line for an empty output."
    )


@app.printer_of(compare_texts)
def _print_scores(result: CompareTextsResult, vectors: str | None) -> None:
    """Score texts against references: BLEU, ROUGE, embedding average and distinct-n.

    \b
    Example, after those of `vectors train`:
      lmgraft compare-texts --outputs written.txt --references wanted.txt --vectors da.vec
    """
    scores = {
        "BLEU": result.bleu,
        "ROUGE-1": result.rouge_1,
        "ROUGE-2": result.rouge_2,
        "ROUGE-L": result.rouge_l,
        "Embedding average" + " (needs --vectors)" * (vectors is None): result.embedding_average,
        **({"Words with a vector": result.vector_coverage} if vectors else {}),
        "Distinct-1": result.distinct_1,
        "Distinct-2": result.distinct_2,
        "Distinct-3": result.distinct_3,
    }
    print_table(["Texts", f"{result.texts:,}"], ([name, figure(score, ".4f")] for name, score in scores.items()))
