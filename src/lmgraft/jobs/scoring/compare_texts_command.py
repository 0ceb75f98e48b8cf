"""`lmgraft compare-texts`."""

from pathlib import Path
from typing import Annotated

import typer

import lmgraft
from lmgraft.console.common import Json, Paragraphs, TextField, figure, print_json, print_table


def compare_texts(
    outputs: Annotated[Path, typer.Option(help="The texts to score, one a line.")],
    references: Annotated[list[Path], typer.Option(help="The right text for each; repeat it for further ones.")],
    vectors: Annotated[Path | None, typer.Option(help="Word vectors, for the embedding average.")] = None,
    paragraphs: Paragraphs = False,
    text_field: TextField = None,
    as_json: Json = False,
) -> None:
    """Score texts against references: BLEU, ROUGE, embedding average and distinct-n.

    \b
    Example, after those of `vectors train`:
      lmgraft compare-texts --outputs written.txt --references wanted.txt --vectors da.vec
    """
    result = lmgraft.compare_texts(outputs, references, vectors=vectors, text_field=text_field, paragraphs=paragraphs)
    if as_json:
        print_json(result)
        return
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
