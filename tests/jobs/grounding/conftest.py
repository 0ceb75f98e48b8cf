import json

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from lmgraft import ExtractAnalogiesOptions, extract_analogies

LANDS, TOWNS = 8, 20


@pytest.fixture(scope="session")
def facts_file(tmp_path_factory):
    """The town "t3 s5" lies in the land "l5" and speaks "w5": only the table of suffixes can be learned."""
    path = tmp_path_factory.mktemp("facts") / "facts.jsonl"
    records = [
        {
            "property": name,
            "subject": f"Q{100 + LANDS * town + land}",
            "object": f"Q{first + land}",
            "subject_labels": {"en": f"t{town} s{land}", "da": f"s{land} t{town}"},
            "object_labels": {"en": f"{letter}{land}", "da": f"{letter}{land} et"},
        }
        for name, first, letter in (("P17", 10, "l"), ("P37", 30, "w"))
        for town in range(TOWNS)
        for land in range(LANDS)
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    entities = [{"id": f"Q{n}", "types": [f"Q{n // 30}"], "aliases": {"en": ["et", "et et"]}} for n in range(10, 60)]
    path.with_name("entities.jsonl").write_text("\n".join(map(json.dumps, entities)))
    path.with_name("properties.jsonl").write_text('{"id": "P17", "label": "<b>country</b>"}')
    return path


@pytest.fixture(scope="session")
def data(facts_file):
    out = facts_file.parent / "data"
    extract_analogies(facts_file, out=out, options=ExtractAnalogiesOptions(languages=("da", "en")))
    return out


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "et", ",", "##x"]
    tokens += [f"{letter}{number}" for letter in "tslw" for number in range(TOWNS)]
    torch.manual_seed(0)
    shape = {"hidden_size": 48, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), max_position_embeddings=128, **shape)).save_pretrained(folder)
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    return folder
