import gzip
import json
import os
import random
import subprocess
import sys
import time
import unicodedata
from functools import cache
from types import SimpleNamespace

import pytest
import tiny
from hypothesis import given, settings, strategies as st
from shared_data import SHARED
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoConfig, AutoTokenizer, GenerationConfig, PreTrainedTokenizerFast

from lmgraft.errors import InputError
from lmgraft.jobs.grafting.special_tokens import configured_ids, move_configured_ids
from lmgraft.jobs.grafting.vocabulary import fit_vocabulary
from lmgraft.models.tokenizer_files import write_tokenizer
from lmgraft.text.merges import count_enough

DATA = SHARED / "data" / "transfer"
SIZES = {"keep": 0, "extend": 130, "replace": 420}
LINES = 4 * [
    "Æbletræet står på sydsiden af bakken, hvor frosten kommer sent.",
    "Gartneren går langs rækkerne med en kniv og 1999 små kviste.",
    "Børnene bærer kasserne ned i laden og vejer dem på vægten.",
    "Яблоня растёт на южном склоне холма.",
    "Skriv <0x41> og <0x41> i bogen, før æblerne presses.",
]
TEXT = "".join(line + "\n" for line in LINES)
AWKWARD = [
    TEXT,
    "🙂 👩‍👩‍👧",
    "ሰላም ለዓለም",
    "č Ö ğ",
    "Ġ Ċ",
    "a  b         c\t\n\n d ",
    "Ja , it 's so .",
    "\0\4\U00040000",
]
CHAT = [{"role": "user", "content": "Hvor står træet?"}, {"role": "assistant", "content": "På bakken."}]


load_real = cache(AutoTokenizer.from_pretrained)


def encode(tokenizer, text):
    return tokenizer.encode(text, add_special_tokens=False, verbose=False)


def round_trips(tokenizer, text):
    return tokenizer.decode(encode(tokenizer, text)) == text


def names(tokenizer, ids):
    return None if ids is None else tokenizer.convert_ids_to_tokens(ids)


def new_tokens(source, vocabulary):
    return sorted(vocabulary.tokenizer.get_vocab().keys() - source.get_vocab().keys())


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    return cache(lambda family: tiny.save_model(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(scope="module")
def source_of(folder_of):
    return cache(lambda family: AutoTokenizer.from_pretrained(folder_of(family)))


@pytest.fixture(scope="module", params=[f"{family}-{mode}" for family in tiny.FAMILIES for mode in SIZES])
def case(request, folder_of, source_of, tmp_path_factory):
    family, mode = request.param.split("-")
    origin, source, saved = folder_of(family), source_of(family), tmp_path_factory.mktemp(request.param)
    configs = [AutoConfig.from_pretrained(origin), GenerationConfig.from_pretrained(origin)]
    vocabulary = fit_vocabulary(source, iter(LINES), mode=mode, size=SIZES[mode], protected=configured_ids(*configs))
    for config in configs:
        move_configured_ids(config, vocabulary.moved)
        config.save_pretrained(saved)
    (saved / "tokenizer.model").write_text("stale")
    write_tokenizer(vocabulary.tokenizer, saved)
    loaded = AutoTokenizer.from_pretrained(saved)
    return SimpleNamespace(mode=mode, origin=origin, source=source, vocabulary=vocabulary, saved=saved, loaded=loaded)


def test_every_way_of_loading_gives_the_same_ids(case):
    raw = Tokenizer.from_file(str(case.saved / "tokenizer.json"))
    assert case.loaded.get_vocab() == raw.get_vocab() == case.vocabulary.tokenizer.get_vocab()
    for text in [*AWKWARD, " først", f"a {case.source.eos_token} b{case.source.eos_token}c"]:
        assert case.loaded.encode(text, verbose=False) == raw.encode(text).ids
        assert case.vocabulary.tokenizer.encode(text, verbose=False) == raw.encode(text).ids


def test_folder_holds_one_tokenizer_under_names_that_transformers_4_reads(case):
    files = {path.name for path in case.saved.iterdir()}
    assert files == {"config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"}
    config = json.loads((case.saved / "tokenizer_config.json").read_text(encoding="utf-8"))
    assert config["tokenizer_class"] == "PreTrainedTokenizerFast"
    assert config["clean_up_tokenization_spaces"] is False
    assert not isinstance(config.get("extra_special_tokens"), list)


def test_pipeline_is_the_sources(case):
    old, new = (json.loads(tokenizer.backend_tokenizer.to_str()) for tokenizer in (case.source, case.loaded))
    for step in ("normalizer", "pre_tokenizer", "decoder"):
        assert new[step] == old[step]
    assert {token["content"] for token in new["added_tokens"]} <= {token["content"] for token in old["added_tokens"]}


def test_awkward_text_round_trips(case):
    beside = [f"a {token} b{token}c {token}" for token in case.loaded.get_added_vocab() if "▁" not in token]
    for text in AWKWARD + beside:
        assert case.loaded.decode(encode(case.loaded, text)) == text
    assert round_trips(case.loaded, "  først") == round_trips(case.source, "  først")


@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(text=st.lists(st.text(max_size=5) | st.sampled_from([" ", "\n", "<", *TEXT.split()])).map("".join))
def test_any_text_round_trips_where_the_source_does(case, text):
    text = unicodedata.normalize("NFC", text)
    assert round_trips(case.loaded, text) or not round_trips(case.source, text)


def test_special_tokens_and_chat_template_survive(case):
    assert case.loaded.special_tokens_map == case.source.special_tokens_map
    assert set(case.loaded.all_special_tokens) == set(case.source.all_special_tokens)
    assert names(case.loaded, case.loaded.encode("")) == names(case.source, case.source.encode(""))
    assert case.loaded.chat_template == case.source.chat_template
    if case.source.chat_template:
        old, new = (t.apply_chat_template(CHAT, return_dict=False) for t in (case.source, case.loaded))
        for skip in (False, True):
            assert case.loaded.decode(new, skip_special_tokens=skip) == case.source.decode(
                old, skip_special_tokens=skip
            )


@pytest.mark.parametrize("kind", [AutoConfig, GenerationConfig])
def test_configs_name_the_same_tokens_as_before(case, kind):
    old, new = kind.from_pretrained(case.origin), kind.from_pretrained(case.saved)
    assert new.eos_token_id is not None
    for field in ("bos_token_id", "eos_token_id", "pad_token_id"):
        assert names(case.loaded, getattr(new, field)) == names(case.source, getattr(old, field))


def test_pieces_spell_each_token(case):
    old, new = case.source.get_vocab(), case.loaded.get_vocab()
    assert sorted(new.values()) == list(range(len(case.vocabulary.pieces)))
    assert case.vocabulary.moved == {old[token]: new[token] for token in old.keys() & new.keys()}
    for token, index in new.items():
        pieces = names(case.source, case.vocabulary.pieces[index])
        if token in old:
            assert pieces == [token]
        else:
            spelt = [bytes.fromhex(piece[3:5]) if piece in tiny.BYTE_TOKENS else piece.encode() for piece in pieces]
            assert b"".join(spelt) == token.encode()


def test_each_mode_keeps_its_promise(case):
    old, new = case.source.get_vocab(), case.loaded.get_vocab()
    if case.mode == "keep":
        assert new == old
        assert encode(case.loaded, TEXT) == encode(case.source, TEXT)
        return
    assert len(encode(case.loaded, TEXT)) < 0.6 * len(encode(case.source, TEXT))
    if case.mode == "extend":
        assert old.items() <= new.items()
        assert len(new) == len(old) + SIZES["extend"]
    else:
        assert len(new) == SIZES["replace"]
        assert not any("unused" in token or "reserved" in token for token in new)


def test_merges_alone_reach_every_new_token(case):
    spec = json.loads(case.loaded.backend_tokenizer.to_str())
    spec["model"]["ignore_merges"] = False
    model = Tokenizer.from_str(json.dumps(spec)).model
    for token in new_tokens(case.source, case.vocabulary):
        assert [piece.value for piece in model.tokenize(token)] == [token]


@pytest.mark.parametrize("mode", ["extend", "replace"])
@pytest.mark.parametrize(("family", "space"), [("gpt2", "Ġ"), ("llama2", "▁"), ("gemma2", "▁")])
def test_words_are_learnt_as_they_stand_in_running_text(source_of, family, space, mode):
    lines = ["Zyxw qjok vjak"] * 3 + ["Kvxz"] * 2
    tokenizer = fit_vocabulary(source_of(family), lines, mode=mode, size=1000).tokenizer
    assert tokenizer.tokenize("a\nZyxw qjok vjak")[-3:] == ["Zyxw", f"{space}qjok", f"{space}vjak"]
    assert not {f"{space}Zyxw", "Kvxz", "Kv"} & tokenizer.get_vocab().keys()


@pytest.mark.parametrize("mode", ["extend", "replace"])
def test_common_characters_leave_byte_fallback_and_digits_stay_apart(source_of, mode):
    tokenizer = fit_vocabulary(source_of("llama2"), ["ሰ 77 a a"] * 3 + ["ላ"], mode=mode, size=1000).tokenizer
    assert tokenizer.tokenize("\nሰላ77")[-6:] == ["ሰ", "<0xE1>", "<0x88>", "<0x8B>", "7", "7"]


@pytest.mark.parametrize("mode", ["extend", "replace"])
def test_a_normalizer_that_prepends_a_space_does_so_only_at_the_start(folder_of, mode):
    source = PreTrainedTokenizerFast.from_pretrained(folder_of("llama2"))
    tokenizer = fit_vocabulary(source, ["Zyxw qjok"] * 3, mode=mode, size=1000).tokenizer
    assert tokenizer.tokenize("qjok\nZyxw") == ["▁qjok", "<0x0A>", "Zyxw"]
    assert "▁Zyxw" not in tokenizer.get_vocab()
    assert round_trips(tokenizer, "  qjok")


def test_protected_tokens_survive_replace(source_of):
    source = source_of("llama3")
    protected = source.convert_tokens_to_ids(["<|reserved_special_token_7|>", "Ġthe"])
    vocabulary = fit_vocabulary(source, LINES, mode="replace", size=300, protected=[*protected, -1, 10**6])
    assert [vocabulary.pieces[vocabulary.moved[index]] for index in protected] == [[index] for index in protected]
    assert len(vocabulary.tokenizer) == 300


def test_markup_that_is_not_special_survives_replace(source_of):
    tokenizer = fit_vocabulary(source_of("qwen3"), LINES, mode="replace", size=300).tokenizer
    assert tokenizer.decode(encode(tokenizer, "<think><|im_end|>"), skip_special_tokens=True) == "<think>"
    assert tokenizer.tokenize("<think>") == ["<think>"]


@pytest.mark.parametrize("mode", ["keep", "extend"])
def test_a_gap_in_the_source_ids_is_filled(mode):
    vocab = {token: index for index, token in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))} | {"<e>": 260}
    backend = Tokenizer(models.BPE(vocab, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel()
    source = PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="<e>")
    tokenizer = fit_vocabulary(source, LINES, mode=mode, size=20).tokenizer
    assert tokenizer.eos_token_id == 260
    assert sorted(tokenizer.get_vocab().values()) == list(range(len(tokenizer)))


def test_too_small_a_size_names_the_least_that_works(source_of):
    # 256 bytes and one special token.
    with pytest.raises(InputError, match="--vocabulary-size 257 or more"):
        fit_vocabulary(source_of("gpt2"), LINES, mode="replace", size=256)
    assert len(fit_vocabulary(source_of("gpt2"), LINES, mode="replace", size=257).tokenizer) == 257


@pytest.mark.parametrize(
    "model", [models.WordPiece({"[UNK]": 0, "a": 1}), models.Unigram([("<unk>", 0.0), ("a", -1.0)], 0)]
)
def test_other_kinds_of_vocabulary_can_only_be_kept(model):
    source = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(model))
    assert fit_vocabulary(source, LINES, mode="keep", size=0).pieces == [[0], [1]]
    for mode in ("extend", "replace"):
        with pytest.raises(InputError, match=f"{type(model).__name__}.*--vocabulary keep"):
            fit_vocabulary(source, LINES, mode=mode, size=1000)


def test_a_long_line_without_spaces_is_quick(source_of):
    line = "".join(random.Random(0).choices("abcdefgh", k=100_000))
    started = time.process_time()
    fit_vocabulary(source_of("gpt2"), [line], mode="replace", size=2000)
    assert time.process_time() - started < 5


@pytest.mark.parametrize("words_a_line", [10, 100_000])
def test_a_large_text_is_sampled_in_proportion(words_a_line):
    lines = [word * words_a_line for word in (" aaaa", " bbbb", " bbbb", " bbbb")] * (200_000 // words_a_line)
    chunks = count_enough(lines, merges=10)  # a quarter of 4 MB
    assert chunks.total() == pytest.approx(200_000, rel=0.15)
    assert chunks[" bbbb"] / chunks[" aaaa"] == pytest.approx(3, rel=0.05)


def test_another_process_learns_the_same_merges(source_of):
    # Every pair within a word ties, so the order of the merges rests on how ties are broken.
    script = (
        "import json, sys\n"
        "from lmgraft.text.merges import count_chunks, learn_merges\n"
        "spec, lines = json.load(sys.stdin)\n"
        "print(json.dumps(learn_merges(spec, count_chunks(lines), 100, join_digits=True)))"
    )
    task = json.dumps([json.loads(source_of("gpt2").backend_tokenizer.to_str()), LINES])
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], input=task, text=True, env=os.environ | seed)
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    }
    assert [len(json.loads(output)) for output in outputs] == [100]


@pytest.mark.skipif(not DATA.exists(), reason="needs the texts in ../shared")
@pytest.mark.parametrize("mode", ["extend", "replace"])
@pytest.mark.parametrize(("name", "language"), [("distilbert/distilgpt2", "ru"), ("HuggingFaceTB/SmolLM2-135M", "yo")])
def test_real_tokenizers_shorten_unseen_text_and_lose_nothing(name, language, mode, tmp_path):
    source = load_real(name)
    with gzip.open(DATA / "text" / f"{language}.train.txt.gz", "rt", encoding="utf-8") as file:
        vocabulary = fit_vocabulary(source, file.read(150_000).splitlines(), mode=mode, size=2000)
    write_tokenizer(vocabulary.tokenizer, tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path)
    # SmolLM2 itself drops the last two of the awkward characters.
    text = (DATA / "text" / f"{language}.test.txt").read_text(encoding="utf-8")[:10_000] + "".join(AWKWARD[1:])
    ids = encode(loaded, text)
    assert loaded.decode(ids) == text
    assert ids == encode(vocabulary.tokenizer, text)
    assert len(ids) < 0.7 * len(encode(source, text))
    assert all(vocabulary.pieces)
    assert vocabulary.pieces[loaded.eos_token_id] == [source.eos_token_id]
