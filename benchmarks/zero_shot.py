"""The tables and samples of docs/zero-shot.md.

    python benchmarks/zero_shot.py DATA [french] [danish]

DATA is a folder with the `transfer/` data. Finished rows are kept in benchmarks/work/. About 15 minutes on two cores.
WECHSEL's row needs `pip install --no-deps wechsel` and `pip install fasttext-community nltk scikit-learn datasets`.
"""

import random
import sys
from pathlib import Path

from command import DISTILGPT2, WORK, head, kept, lmgraft, print_header, print_row

from lmgraft import GenerateOptions, evaluate, generate
from lmgraft.vectors.dictionary import read_dictionary

TEST_BYTES = 15_000
ZERO_SHOT = ["--method", "zero-shot"]
# Model-written.
DANISH_EXPRESSIONS = """today: i dag, yesterday: i går, tomorrow: i morgen, tonight: i aften, regarding: med hensyn til,
regarding: i forbindelse med, because: på grund af, instead: i stedet for, really: i virkeligheden, certainly: uden
tvivl, occur: finde sted, able: i stand til, must: nødt til, within: inden for, outside: uden for, towards: over for,
although: selv om, including: blandt andet, primarily: først og fremmest, anyway: under alle omstændigheder, soon: om
lidt, currently: i øjeblikket, compared: i forhold til, under: i henhold til, using: ved hjælp af, during: i løbet af,
despite: på trods af, largely: i høj grad, moreover: i øvrigt, overall: alt i alt"""


def scored(model: str | Path, tests: list[Path]) -> dict:
    return {"bits": [evaluate(model, test).results[0].bits_per_byte for test in tests]}


def transferred(name: str, tests: list[Path], *arguments: object) -> dict:
    def measure() -> dict:
        result = lmgraft("transfer", DISTILGPT2, *arguments, "--out", WORK / name, "--overwrite", "--no-report")
        return result | scored(WORK / name, tests)

    return kept(name, measure)


def write_pairs(name: str, pairs: list[tuple[str, str]]) -> Path:
    (WORK / name).write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return WORK / name


def trained_vectors(corpus: Path) -> Path:
    out = WORK / f"{corpus.name.partition('.')[0]}.vec"
    if not out.exists():
        lmgraft("vectors", "train", corpus, "--kind", "skipgram", "--steps", 10, "--out", out)
    return out


def wechsel(data: Path, dictionary: Path, vocabulary: Path, tests: list[Path]) -> dict:
    """The authors' package, with our tokenizer. These vectors have no subwords, and their counts are by Zipf's law."""
    import numpy as np
    import torch
    from gensim.models import KeyedVectors, Word2Vec
    from transformers import AutoModelForCausalLM, AutoTokenizer
    from wechsel import WECHSEL

    def vectors(language: str) -> Word2Vec:
        model = Word2Vec(vector_size=300)
        model.wv = KeyedVectors.load_word2vec_format(data / f"vectors/{language}.vec.gz")
        model.wv.expandos["count"] = 1e9 / np.arange(1, len(model.wv) + 1)
        return model

    model, out = AutoModelForCausalLM.from_pretrained(DISTILGPT2), WORK / "fr-wechsel"
    source, target = map(AutoTokenizer.from_pretrained, (DISTILGPT2, vocabulary))
    peer = WECHSEL(vectors("en"), vectors("fr"), bilingual_dictionary=str(dictionary.resolve(strict=True)))
    rows, _ = peer.apply(source, target, model.get_input_embeddings().weight.detach().numpy(), use_subword_info=False)
    model.resize_token_embeddings(len(target)).weight.data = torch.from_numpy(rows)
    for config in (model.config, model.generation_config):
        config.bos_token_id = config.eos_token_id = target.eos_token_id
    model.save_pretrained(out)
    target.save_pretrained(out)
    return scored(out, tests)


def french(data: Path) -> None:
    texts = {"pud": "pud/fr_pud-ud-test.conllu.gz", "ntrex": "ntrex/fr.txt.gz"}
    tests = [head(data / path, TEST_BYTES, f"fr.{name}.txt") for name, path in texts.items()]
    dictionary = data / "dictionaries/muse/en-fr.train.txt"
    sources, targets = zip(*read_dictionary(dictionary), strict=True)
    mixed = random.Random(0).sample(targets, len(targets))
    shuffled = write_pairs("en-fr.shuffled.txt", list(zip(sources, mixed, strict=True)))
    flags = [*ZERO_SHOT, "--vectors", data / "vectors/fr.vec.gz", "--dictionary"]
    print_header("French", "PUD", "NTREX", "Time", "Memory", "Cores")
    for label, name, more in [
        ("Zero-shot", "fr-zero", [dictionary]),
        ("`--no-refine`", "fr-unrefined", [dictionary, "--no-refine"]),
        ("`--no-refine`, shuffled dictionary", "fr-shuffled", [shuffled, "--no-refine"]),
    ]:
        row = transferred(name, tests, *flags, *more)
        print_row(label, *row["bits"], f"{row['seconds']:.0f} s", f"{row['peak_gigabytes']:.1f} GB", row["cores"])
    print_row("Untouched", *kept("fr-untouched", lambda: scored(DISTILGPT2, tests))["bits"])
    print_row("WECHSEL", *kept("fr-wechsel", lambda: wechsel(data, dictionary, WORK / "fr-zero", tests))["bits"])
    for sample in generate(WORK / "fr-zero", "Le", options=GenerateOptions(samples=10, max_tokens=24)).samples:
        print(" ".join(sample.split()))


def with_articles(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Where "boy" is listed as both "dreng" and "drengen", the second becomes the translation of "the boy"."""
    known = set(pairs)

    def definite(source: str, target: str) -> bool:
        stems = {target.removesuffix(ending) for ending in ("en", "et", "ne", "ene")}
        stems |= {target[:-1]} if target.endswith(("en", "et")) else set()
        return any(len(stem) > 2 and (source, stem) in known for stem in stems - {target})

    return [("the " * definite(source, target) + source, target) for source, target in pairs]


def danish(data: Path) -> None:
    tests = [head(data / "europarl/da.test.txt", TEST_BYTES, "da.txt")]
    words = data / "dictionaries/muse/en-da.train.txt"
    expressions = [tuple(pair.split(": ")) for pair in " ".join(DANISH_EXPRESSIONS.split()).split(", ")]
    phrases = write_pairs("en-da.phrases.txt", [*with_articles(read_dictionary(words)), *expressions])
    flags = [*ZERO_SHOT, "--vectors", trained_vectors(data / "europarl/da.train.txt.gz"), "--dictionary"]
    print_header("Danish", "Europarl")
    for label, name, more in [
        ("Word pairs", "da-words", [words]),
        ("With source phrases", "da-articles", [phrases]),
        ("And `--phrases`", "da-phrases", [phrases, "--phrases"]),
    ]:
        print_row(label, *transferred(name, tests, *flags, *more)["bits"])
    print_row("Untouched", *kept("da-untouched", lambda: scored(DISTILGPT2, tests))["bits"])


def main() -> None:
    data, *names = sys.argv[1:]
    WORK.mkdir(exist_ok=True)
    tables = {table.__name__: table for table in (french, danish)}
    for name in names or tables:
        tables[name](Path(data) / "transfer")


if __name__ == "__main__":
    main()
