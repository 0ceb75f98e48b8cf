"""`lmgraft wordlist`: words with their counts, as Keyman's lexical models read them."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from lmgraft.console.commands import Commands
from lmgraft.console.printing import print_text
from lmgraft.errors import require
from lmgraft.files.lines import peek
from lmgraft.files.output_file import OutputFiles
from lmgraft.jobs.spelling.letters import folded, usual_spellings
from lmgraft.jobs.spelling.options import WordListResult
from lmgraft.jobs.spelling.word_files import read_words
from lmgraft.options import Argument, Option, Overwrite, PathName, TextField, checked
from lmgraft.text.corpus import Paths, each_path

HEADING = "# Words and their counts, written by lmgraft\n"

app = Commands()


@checked
def write_word_list(
    words: Annotated[Paths, Argument("WORDS", "Corpora, word lists or dictionaries.")],
    *,
    out: Annotated[PathName, Option("The .tsv file to write.", metavar="FILE")],
    min_count: Annotated[int, Option("Leave out rarer words, among which are a corpus's slips.", least=1)] = 1,
    overwrite: Overwrite = False,
    text_field: TextField = None,
) -> WordListResult:
    """Each word once, as it is usually written. Keyman itself adds the capital that opens a sentence."""
    names = each_path(words)
    output = OutputFiles(paths=[Path(out)], overwrite=overwrite, is_ours=lambda path: peek(path).startswith(HEADING))
    output.check(filter(Path.exists, map(Path, names)))
    written, warnings = read_words(names, text_field)
    usual, counts = usual_spellings(written), Counter[str]()
    for word, count in written.items():
        counts[usual[folded(word)]] += count
    rows = [f"{word}\t{count}\n" for word, count in counts.most_common() if count >= min_count]
    require(bool(rows), "--min-count", min_count, f"at most {max(counts.values()):,}, the count of the commonest word")
    with output.staged() as (staged,):
        staged.write_bytes("".join([HEADING, *rows]).encode())
    return WordListResult(out=str(out), words=len(rows), warnings=warnings)


@app.printer_of(write_word_list, "wordlist")
def _print_result(result: WordListResult) -> None:
    """Write words with their counts, for a lexical model of the Keyman keyboard and for --words.

    \b
    Example:
      lmgraft wordlist da.train.txt --out wordlist.tsv
    """
    print_text(f"Wrote {result.words:,} words to {result.out}.")
