"""Vowel signs and tone marks stay in their words, in every family and in the saved folder."""

import json
import shutil

import pytest
import tiny
from tokenizers import Tokenizer, pre_tokenizers
from transformers import AutoTokenizer, PreTrainedTokenizerFast

from lmgraft.jobs.grafting.vocabulary import fit_vocabulary
from lmgraft.models.tokenizer_files import write_tokenizer

ENGLISH = tiny.ENGLISH + '\nA new paragraph (it\'s short).\n\n"Yes," she said.\n'


@pytest.mark.parametrize("mode", ["extend", "replace"])
@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_a_frequent_word_with_marks_becomes_one_token(family, mode, tiny_model, tmp_path):
    source, folder = AutoTokenizer.from_pretrained(tiny_model(family)), tmp_path / "saved"
    vocabulary = fit_vocabulary(source, tiny.MARKED.splitlines() * 3, mode=mode, size=900)
    write_tokenizer(vocabulary.tokenizer, shutil.copytree(tiny_model(family), folder))
    raw = Tokenizer.from_file(str(folder / "tokenizer.json"))
    saved = AutoTokenizer.from_pretrained(folder)
    assert saved.encode(tiny.MARKED + ENGLISH) == raw.encode(tiny.MARKED + ENGLISH).ids
    for word in (" किताबें", " ต้นไม้", " ọ̀rọ̀"):
        assert len(saved.tokenize("a" + word)) == len(saved.tokenize("a")) + 1
    assert saved.decode(saved.encode(tiny.MARKED, add_special_tokens=False)) == tiny.MARKED

    for token in saved.get_vocab().keys() - source.get_vocab().keys():
        assert [piece.value for piece in raw.model.tokenize(token)] == [token]
        pieces = source.convert_ids_to_tokens(vocabulary.pieces[saved.convert_tokens_to_ids(token)])
        spelt = [bytes.fromhex(piece[3:5]) if piece in tiny.BYTE_TOKENS else piece.encode() for piece in pieces]
        assert b"".join(spelt) == token.encode()


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_english_keeps_its_ids(family, tiny_model):
    source = AutoTokenizer.from_pretrained(tiny_model(family))
    lines = [*tiny.MARKED.splitlines()[:2], 'A new paragraph."'] * 3
    extended = fit_vocabulary(source, lines, mode="extend", size=900).tokenizer
    assert extended.encode(ENGLISH) == source.encode(ENGLISH)


@pytest.mark.parametrize("name", ["distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M"])
def test_english_keeps_its_ids_in_real_vocabularies(name):
    source = AutoTokenizer.from_pretrained(name)
    extended = fit_vocabulary(source, tiny.MARKED.splitlines()[:2] * 3, mode="extend", size=900).tokenizer
    assert extended.encode(ENGLISH) == source.encode(ENGLISH)
    assert len(extended.tokenize(" किताबें")) == 1


def test_a_qwen2_folder_gives_the_same_ids_to_a_user_who_trusts_its_code(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "modules"))
    monkeypatch.syspath_prepend(tmp_path)  # has the path restored afterwards
    folder = shutil.copytree(tiny_model("qwen2"), tmp_path / "saved")
    source = AutoTokenizer.from_pretrained(folder)
    tokenizer = fit_vocabulary(source, tiny.MARKED.splitlines() * 3, mode="extend", size=900).tokenizer
    write_tokenizer(tokenizer, folder)
    trusted = AutoTokenizer.from_pretrained(folder, trust_remote_code=True)
    assert trusted.encode(tiny.MARKED) == tokenizer.encode(tiny.MARKED)


def test_a_source_that_puts_a_space_first_still_does_so_once(tiny_model):
    backend = Tokenizer.from_file(str(tiny_model("gpt2") / "tokenizer.json"))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    source = PreTrainedTokenizerFast(tokenizer_object=backend, add_prefix_space=True)
    extended = fit_vocabulary(source, tiny.MARKED.splitlines()[:2] * 3, mode="extend", size=900).tokenizer
    assert [extended.encode(text) for text in (ENGLISH, " the")] == [source.encode(text) for text in (ENGLISH, " the")]
    assert len(extended.tokenize("किताबें")) == 1


def test_a_stray_mark_changes_no_pre_tokenizer(tiny_model):
    source = AutoTokenizer.from_pretrained(tiny_model("llama3"))
    tokenizer = fit_vocabulary(source, [*tiny.ENGLISH.splitlines() * 3, "ọ̀rọ̀"], mode="extend", size=50).tokenizer
    old, new = (json.loads(each.backend_tokenizer.to_str())["pre_tokenizer"] for each in (source, tokenizer))
    assert new == old
