"""Every causal architecture that transformers registers, as a tiny model: the table of docs/models.md.

    python benchmarks/architectures.py [MODEL_TYPE...]

Each is scored, and transferred twice: with adapters and an extended vocabulary, and whole with a replaced one. A fault
is printed and exits 1. Only the faulty ones are tried again by the next run.
"""

import sys
import traceback
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import transformers
from command import kept, print_header, print_row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from architecture_check import WAYS, check, write_texts
from tiny_architectures import CAUSAL, WITH_VISION, save_architecture


def measure(kind: str) -> dict:
    with TemporaryDirectory() as name:
        work = Path(name)
        try:
            folder = save_architecture(kind, work / "model")
        except Exception as error:
            return {"outcome": "Not tried: no tiny model could be made", "error": str(error)}
        (outcome,) = {check(folder, write_texts(work), work / way, way) for way in WAYS}
    return {"outcome": outcome}


def main() -> None:
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kinds = defaultdict(list)
    for kind in sys.argv[1:] or sorted(CAUSAL + WITH_VISION):
        try:
            outcome = kept(f"architecture-{transformers.__version__}-{kind}", partial(measure, kind))["outcome"]
        except Exception:
            print(kind, traceback.format_exc(), file=sys.stderr)
            outcome = "A fault"
        kinds[outcome].append(kind)
    print_header("Outcome", "Count", "`model_type`")
    for outcome, names in sorted(kinds.items(), key=lambda each: (not each[0].startswith("Transfers"), each[0])):
        print_row(outcome, len(names), ", ".join(names))
    sys.exit("A fault" in kinds)


if __name__ == "__main__":
    main()
