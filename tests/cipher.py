"""A tiny model that knows one English text by heart, and a made-up language that is that text word for word."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import tiny
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

ENGLISH = " " + " ".join(re.findall(r"[a-z]+|[.,]", tiny.ENGLISH.lower().replace("'", ""))).replace(" .", ".")
ENGLISH = ENGLISH.replace(" ,", ",")
COUNTS = Counter(re.findall(r"[a-z]+|[.,]", ENGLISH))
WORDS = [word for word, _ in COUNTS.most_common() if word.isalpha()]


def _made_up(word):
    chooser = random.Random(word)
    return "".join(chooser.choice("kpmtszvr") + chooser.choice("aiuøå") for _ in range(4))


CIPHER = {word: _made_up(word) for word in WORDS}


def encipher(text):
    return re.sub("[a-z]+", lambda word: CIPHER[word[0]], text)


@dataclass(frozen=True)
class Files:
    model: Path
    vectors: Path
    dictionary: Path  # of four words in five


def save_files(folder):
    learner, end = ByteLevelBPETokenizer(), "<|endoftext|>"
    learner.train_from_iterator([ENGLISH], min_frequency=1, special_tokens=[end], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=learner._tokenizer, bos_token=end, eos_token=end)
    ids = torch.tensor(tokenizer(ENGLISH * 2).input_ids)
    sizes = {"n_embd": 32, "n_layer": 1, "n_head": 2, "n_positions": 64, "vocab_size": len(tokenizer)}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = GPT2LMHeadModel(GPT2Config(bos_token_id=0, eos_token_id=0, **sizes)).eval()
        optimizer = torch.optim.AdamW(model.parameters(), 0.01, weight_decay=0.5)
        for _ in range(150):
            batch = ids[torch.randint(len(ids) // 2, (4, 1)) + torch.arange(64)]
            batch[:, 0] = 0
            model(batch, labels=batch).loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        entries = [word for word, _ in COUNTS.most_common()]
        rows = model.lm_head.weight.detach()[[tokenizer.encode(" " * each.isalpha() + each)[0] for each in entries]]
        rows = rows @ torch.nn.init.orthogonal_(torch.empty(32, 40))

    files = Files(folder / "model", folder / "words.vec", folder / "pairs.txt")
    model.save_pretrained(files.model)
    tokenizer.save_pretrained(files.model)
    lines = [
        " ".join([CIPHER.get(word, word), *map(str, row)]) for word, row in zip(entries, rows.tolist(), strict=True)
    ]
    files.vectors.write_text("\n".join(lines) + "\n", "utf-8")
    pairs = [f"{word}\t{CIPHER[word]}\n" for place, word in enumerate(WORDS) if place % 5 != 4]
    files.dictionary.write_text("".join(pairs), "utf-8")
    return files
