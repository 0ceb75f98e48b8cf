"""From sentence pairs to a translator, and to an assistant."""

import json
import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from lmgraft import (
    GenerateOptions,
    InputError,
    TransferOptions,
    TranslateOptions,
    evaluate,
    export,
    generate,
    load_model,
    transfer,
    translate,
    translate_texts,
)
from lmgraft.cli import app
from lmgraft.decoding import pivot, translating
from lmgraft.evaluation.omissions import lost_names, lost_numbers
from lmgraft.files.samples import sample_path
from lmgraft.jobs.grafting import mixture
from lmgraft.jobs.grafting.bilingual import read_bilingual
from lmgraft.jobs.grafting.losses import synthetic
from lmgraft.jobs.grafting.losses.translation import packed
from lmgraft.jobs.grafting.phrase_extraction import aligned_phrases, phrase_tables
from lmgraft.models.translator import read_translator
from lmgraft.text.bad_pairs import sound_pairs
from lmgraft.text.parallel import read_parallel

PAIRS = read_parallel(sample_path("en-da.train.tsv"))
OPTIONS = TransferOptions(steps=6, context=160, batch_size=4, device="cpu", precision="fp32")
FINNISH = [
    f"{who} {does} {where} {when}."
    for who in ("Poika", "Tyttö", "Opettaja", "Vanha mies", "Naapurin koira", "Pieni lapsi")
    for does in ("istuu", "nukkuu", "odottaa", "leikkii", "kävelee")
    for where in ("kotona", "metsässä", "koulun pihalla", "järven rannalla")
    for when in ("tänään", "joka päivä", "myöhään illalla")
]


def saved(path, pairs, header=()):
    path.write_text("".join(f"{a}\t{b}\n" for a, b in [*[header] * bool(header), *pairs]), "utf-8")
    return path


def made_up(text):
    """A language that no identifier knows."""
    return re.sub(r"\w+", lambda word: "".join(random.Random(word[0]).choices("qxzvŋđoou", k=len(word[0]))), text)


@pytest.fixture(scope="module")
def translator(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("translator")
    bad = [("Good morning.", "Good morning."), ("Yes.", "Ja, " + "det er rigtigt, " * 5), PAIRS[0]]
    options = replace(OPTIONS, parallel=saved(folder / "pairs.tsv", [*PAIRS, *bad]))
    return transfer(tiny_model("llama2"), out=folder / "out", options=options)


@pytest.fixture(scope="module")
def into_danish(translator):
    return read_translator(translator.out).into_new


def test_pairs_alone_give_a_translator_and_the_report_scores_it_on_unseen_ones(translator):
    facts = translator.pairs
    assert (facts.other_language, facts.language) == ("en", "da")
    assert facts.left_out.items() >= {"repeats": 1, "copies": 1, "lengths": 1}.items()
    assert facts.trained + facts.held_out + sum(facts.left_out.values()) == len(PAIRS) + 3
    assert facts.ways == {"da": "draft", "en": "draft"}  # a tiny network does worse
    assert [each.into for each in translator.report.translations] == ["Danish", "English"]
    for each in translator.report.translations:
        assert each.chrf["transferred"] > each.chrf["gloss"] > each.chrf["copying"] + 0.3
    page = Path(translator.out, "report.html").read_text("utf-8")
    assert "Word for word" in page
    assert translator.report.translations[0].examples[0]["reference"] not in page


def test_nothing_that_is_saved_quotes_a_sentence(translator):
    text = "".join(path.read_text("utf-8").lower() for path in Path(translator.out).glob("*.[jmh][sdt]*"))
    assert "hunden" in text
    assert not [side for pair in PAIRS for side in pair if side.lower().rstrip(".?!") in text and side.count(" ") > 1]


def test_a_file_keeps_its_lines_and_paragraphs(translator, tmp_path):
    (file := tmp_path / "in.txt").write_bytes(b"The dog is big.\r\n\r\n  - We have a cat. It is small.\r\n1984\r\n")
    result = translate(translator.out, file, to="dansk")
    assert result.translations == ["Hunden er stor.", "", "  - Vi har en kat. Det er lille.", "1984"]
    assert (result.source, result.target, result.flags) == ("en", "da", [])


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("We have https://example.com/the/house?dog=1.", "Vi har https://example.com/the/house?dog=1."),
        ("We have The.Dog@big-house.org and my_dog.txt", "Vi har The.Dog@big-house.org og my_dog.txt"),
        ("We have 2 (03/04/2021, -5, +45 33 10) and 20%.", "Vi har 2 (03/04/2021, -5, +45 33 10) og 20%."),
        ('We have **milk** and "water" <b>and</b> `the dog`', 'Vi har **mælk** og "vand" <b>og</b> `the dog`'),
        ("We have milk ❤️ 👨‍👩‍👧 🇩🇰", "Vi har mælk ❤️ 👨‍👩‍👧 🇩🇰"),
        ("a) Milk\tWater\t\tCoffee", "a) Mælk\tVand\t\tKaffe"),
        ("I cannot come today, because I am tired.", "Jeg kan ikke komme i dag, fordi jeg er træt."),
        ("WE HAVE MILK", "VI HAR MÆLK"),
        ("We have Anna Green and milk and Sunday.", "Vi har Anna Green og mælk og søndag."),
    ],
)
def test_what_is_no_word_of_the_language_is_copied(text, translation, translator):
    assert translate_texts(translator.out, [text], to="da").translations == [translation]


def test_the_command_reads_standard_input_in_any_encoding(translator):
    typed = "Vi har en hund.\n".encode("utf-16")
    done = CliRunner().invoke(app, ["translate", translator.out, "-", "--to", "ENGLISH", "--json"], input=typed)
    assert json.loads(done.stdout)["translations"] == ["We have a dog."]


def test_a_wrong_language_or_model_is_named(translator, tiny_model):
    with pytest.raises(InputError, match=r"translates into Danish \(da\) or English \(en\)"):
        translate_texts(translator.out, "Hello.", to="fr")
    (flag,) = translate_texts(translator.out, "Vi har en hund.\nWe have a big dog.", to="en").flags
    assert (flag.line, flag.problem) == (2, "language")
    with pytest.raises(InputError, match="not taught to translate"):
        translate_texts(tiny_model(), "Hello.", to="da")


def test_an_edit_that_loops_is_flagged_and_gives_way_to_the_draft(translator, monkeypatch):
    model = load_model(translator.out)
    (token, *_), shape = model.tokenizer.encode("e"), translating._Following.shape
    monkeypatch.setattr(
        translating._Following,
        "shape",
        lambda self, scores, room: shape(self, -99.0 * (torch.arange(len(scores)) != token), room),
    )
    result = translate_texts(model, ["", "The dog is big."], to="da", options=TranslateOptions(way="edited"))
    assert result.translations == ["", "Hunden er stor."]
    assert [(flag.line, flag.problem) for flag in result.flags] == [(2, "loop")]


@pytest.mark.parametrize(
    ("text", "translation", "lost"),
    [
        ("It costs 1,500.50 in 2020.", "Det koster 1.500,50 i ٢٠٢٠.", []),
        ("We saw 12 000 birds and 34 cats.", "Vi så 12.000 fugle og katte.", ["34"]),
        ("Anna met Obama on Monday.", "Anna mødte Obamas hund på mandag.", []),
        ("Anna met Obama. Zebras ran.", "Hun mødte ham. De løb.", ["Anna", "Obama"]),
    ],
)
def test_lost_numbers_and_names_are_found(text, translation, lost, into_danish):
    assert lost_numbers(text, translation) + lost_names(into_danish, text, translation) == lost


def test_a_line_is_cut_at_sentences_and_not_at_abbreviations():
    parts = list(translating._parts("Mr. Smith came on 3. May. He left. " + "One two three, " * 40))
    assert parts[:2] == ["Mr. Smith came on 3. May.", "He left."]
    assert max(len(part.split()) for part in parts) <= translating.LONGEST_SENTENCE
    assert sum(len(part.split()) for part in parts) == 128


def test_evaluate_gives_the_gloss_and_examples_beside_the_translator(translator, tiny_model):
    base, ours = evaluate([tiny_model(), translator.out], parallel=sample_path("en-da.test.tsv")).results
    assert ours.tasks[2].task == "chrf_from_english"
    assert (ours.tasks[2].versus_first, set(ours.tasks[2].kinds), base.tasks[2].kinds) == (
        "better",
        {"gloss", "draft"},
        {},
    )
    assert set(ours.tasks[2].examples[0]) == {"text", "translation", "reference"}


def test_the_modelfile_ends_a_request_to_translate(translator, tmp_path):
    export(translator.out, gguf=tmp_path / "it.gguf")
    assert "`Translate` }}\n{{ end }}" in (tmp_path / "it.Modelfile").read_text()


def test_a_training_pair_is_drafted_without_its_own_counts():
    pairs = [*PAIRS[:600], ("We have a zebra.", "Vi har en stribehest.")]
    (table, _), own = phrase_tables(pairs, phrases := aligned_phrases(pairs)), phrases[-1]
    assert table.draft("We have a zebra.") == "Vi har en stribehest."
    assert table.draft("We have a zebra.", own, pairs[-1][1]) == "Vi har en zebra."


def test_a_dictionary_and_a_similar_word_stand_in_for_what_the_pairs_lack():
    entries = [("lighthouse", "fyrtårn")]
    into_danish, into_english = phrase_tables(PAIRS[:600], aligned_phrases(PAIRS[:600], entries), entries)
    assert into_danish.draft("We have a lighthouse.").endswith(" fyrtårn.")
    assert into_english.draft("Vi har fyrtårne.") == into_english.draft("Vi har fyrtarn.") == "We have lighthouse."


def test_pairs_in_the_wrong_language_go_even_where_the_identifier_does_not_know_the_right_one():
    for second in (str, made_up):
        good = [(english, second(danish)) for english, danish in PAIRS[:500]]
        bad = [("I would like to have a cup of coffee.", "Je voudrais bien avoir une tasse de café.")]
        bad += [(second("Vi spiser altid fisk om fredagen."), "We always eat fish with our mother.")]
        assert sound_pairs([*good, *bad]) == (good, {"wrong_language": 2})


@pytest.mark.parametrize(
    ("name", "header", "turned", "flags"),
    [
        ("fi-smn.tsv", (), False, {}),
        ("smn-fi.tsv", (), True, {}),
        ("pairs.tsv", ("smn", "fin"), True, {}),
        ("pairs.tsv", ("Suomi", "Inarí Sami"), False, {}),
        ("pairs.tsv", (), True, {"language": "smn"}),
        ("pairs.tsv", (), True, {"language": "smn", "other_language": "Finnish"}),
    ],
)
def test_the_other_language_need_not_be_english(name, header, turned, flags, tmp_path):
    pairs = [(text, made_up(text)) for text in FINNISH]
    file = saved(tmp_path / name, [pair[::-1] for pair in pairs] if turned else pairs, header)
    options = TransferOptions(parallel=file, other_language=flags.get("other_language"))
    found = read_bilingual(options, flags.get("language"), None)
    assert (found.known, found.new, found.train) == ("fi", "smn", pairs)


def test_files_of_three_languages_are_refused(tmp_path):
    files = [saved(tmp_path / "en-da.tsv", PAIRS[:50]), saved(tmp_path / "en-sv.tsv", PAIRS[50:99])]
    with pytest.raises(InputError, match=r"en-da.tsv has Danish and .*en-sv.tsv has Swedish"):
        read_bilingual(TransferOptions(parallel=files), None, None)


def test_the_other_language_is_kept_measured_and_named(tiny_model, tmp_path):
    file = saved(tmp_path / "fi-smn.tsv", [(text, made_up(text)) for text in FINNISH])
    result = transfer(tiny_model(), out=tmp_path / "out", options=replace(OPTIONS, parallel=file))
    assert result.recipe.share_of("kept") > 0
    labels = [each.label for aspect in result.report.scorecard for each in aspect.measures]
    assert {"Bits per byte, Finnish", "chrF into Finnish", "chrF into Inari Sami"} <= set(labels)
    assert "language:\n- smn\n- fi\n" in (tmp_path / "out/README.md").read_text("utf-8")


def test_examples_are_packed_whole(tiny_model):
    tokenizer = load_model(tiny_model()).tokenizer
    rows = packed([np.full(size, size, np.int32) for size in (6, 7, 12, 4, 3)], tokenizer, 9)
    assert sorted(rows.tolist()) == [[6] * 6 + [4] * 4, [7] * 7 + [3] * 3]


@pytest.mark.parametrize("core", ["full", "lora"])
def test_synthetic_text_is_made_for_the_last_stage_and_only_read_there(core, tiny_model, tmp_path, monkeypatch):
    (corpus := tmp_path / "da.txt").write_text("\n".join(danish for _, danish in PAIRS[1500:]), "utf-8")
    (recipe := tmp_path / "recipe.yaml").write_text("mixture: [{kind: back_translation, share: 0.1}]")
    talk = [{"role": "user", "content": "Do you have a dog?"}, {"role": "assistant", "content": "The dog is big. It"}]
    monkeypatch.setattr(synthetic, "own_conversations", lambda *given, **named: iter([talk] * 99))
    read, sequence = [], synthetic.SyntheticLoss.sequence
    monkeypatch.setattr(
        synthetic.SyntheticLoss, "sequence", lambda self, at: read.append((done[-1], sequence(self, at))) or read[-1][1]
    )
    done, advance = [], mixture.Stages.advance
    monkeypatch.setattr(mixture.Stages, "advance", lambda self, share: done.append(share) or advance(self, share))
    options = replace(OPTIONS, steps=30, core=core, recipe=recipe, parallel=saved(tmp_path / "p.tsv", PAIRS[:1500]))
    result = transfer(tiny_model("qwen2"), corpus, out=tmp_path / "out", options=options, report=False)
    text = "".join(load_model(result.out).tokenizer.decode(np.maximum(ids, ~ids)) for _, ids in read)
    assert min(share for share, _ in read) >= 2 / 3
    assert re.search(r"Har du en hund\?.{1,60}Hunden er stor\.<", text, re.S)
    assert set(re.findall(r"Rough English: .*\nDraft: .*\nDanish: (.*)", text)) & {each for _, each in PAIRS[1500:]}


def test_a_chat_model_answers_the_new_language_through_english(translator, tiny_model, tmp_path, monkeypatch):
    shutil.copytree(tiny_model("qwen2"), tmp_path / "chat")
    shutil.copy(Path(translator.out, "translator.json"), tmp_path / "chat")
    asked = []

    def replies(model, conversations, *given):
        asked.extend(each[-1]["content"] for each in conversations)
        return ["The dog is big.\n```\nthe dog\n```"] * len(conversations)

    monkeypatch.setattr(pivot, "replies", replies)
    options, prompts = GenerateOptions(chat=True), ["Hvor er hunden?", "Where is the cat?"]
    found = generate(tmp_path / "chat", prompts, options=options).samples
    assert found == ["Hunden er stor.\n```\nthe dog\n```", "The dog is big.\n```\nthe dog\n```"]
    generate(tmp_path / "chat", prompts[0], options=replace(options, pivot=False))
    assert asked == ["Where is the dog?", "Where is the cat?", "Hvor er hunden?"]


def test_without_pairs_or_instructions_a_chat_model_is_said_not_to_answer(tiny_model, danish, tmp_path):
    result = transfer(tiny_model("qwen2"), danish, out=tmp_path, options=OPTIONS, report=False)
    assert "will not answer" in result.warnings[-1]
