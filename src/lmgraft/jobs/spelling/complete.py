"""`lmgraft complete`."""

from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text
from lmgraft.errors import require_utf8
from lmgraft.jobs.spelling.options import CompleteOptions, CompleteResult, Words
from lmgraft.jobs.spelling.speller import Speller
from lmgraft.options import Model, Option, TextField, TrustRemoteCode

app = Commands()


def complete(
    model: Model,
    text: Annotated[str, Option("What is typed so far.", metavar="TEXT")],
    *,
    words: Words,
    options: CompleteOptions | None = None,
    text_field: TextField = None,
    trust_remote_code: TrustRemoteCode = False,
) -> CompleteResult:
    """The likeliest whole words for the end of a text. For many calls, make a `Speller`."""
    options = options or CompleteOptions()
    require_utf8("--text", text)
    settings = {"device": options.device, "precision": options.precision}
    speller = Speller(model, words, **settings, text_field=text_field, trust_remote_code=trust_remote_code)
    return speller.complete(text, options.count)


@app.printer_of(complete)
def _print_suggestions(result: CompleteResult) -> None:
    """Suggest whole words for the end of a text: the word that is begun, or after a space the next.

    \b
    Example, after that of `train`:
      lmgraft complete da-ngram --words da.train.txt --text "Det var en sto"
    """
    for word in result.suggestions:
        print_text(word)
