"""Tokens a word in scripts with combining marks, and what a new vocabulary does to English.

python benchmarks/vocabularies.py DATA

The vocabulary is learnt from the first 80% of the lines of a news text, and the rest is counted.
"""

import sys
from pathlib import Path

from transformers import AutoTokenizer

from lmgraft.jobs.grafting.vocabulary import fit_vocabulary
from lmgraft.text.corpus import read_corpus
from lmgraft.text.words import count_words

MODELS = ["HuggingFaceTB/SmolLM2-135M", "distilbert/distilgpt2"]
NEWS = {"Hindi": "abilities/news/hi", "Thai": "abilities/news/th", "Yoruba": "transfer/ntrex/yo"}
SIZES = {"keep": 0, "extend": 4000, "replace": 4000}


def tokens_at(tokenizer, text):
    encoding = tokenizer.backend_tokenizer.encode(text, add_special_tokens=False)
    return {(end, token) for token, (_, end) in zip(encoding.ids, encoding.offsets, strict=True)}


def main(data):
    english = read_corpus(data / "transfer/text/en.test.txt").text()
    print("| Model | Language | `keep` | `extend` | `replace` | English tokens that `extend` changes |")
    for name in MODELS:
        source = AutoTokenizer.from_pretrained(name)
        before = tokens_at(source, english)
        for language, path in NEWS.items():
            lines = list(read_corpus(data / f"{path}.txt.gz").lines())
            train, test = lines[: len(lines) * 4 // 5], "\n".join(lines[len(lines) * 4 // 5 :])
            fitted = {mode: fit_vocabulary(source, train, mode=mode, size=size) for mode, size in SIZES.items()}
            cells = [f"{len(each.tokenizer.tokenize(test)) / count_words(test):.2f}" for each in fitted.values()]
            changed = len(before - tokens_at(fitted["extend"].tokenizer, english)) / len(before)
            print(f"| {name.split('/')[1]} | {language} | {' | '.join(cells)} | {changed:.2%} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
