import bz2
import gzip
import json
import tracemalloc
from collections import Counter
from itertools import combinations, permutations

import pytest

from lmgraft import ExtractAnalogiesOptions, InputError, extract_analogies
from lmgraft.jobs.grounding.facts import Entity, Fact, load_facts, split_facts


def item(number, labels, **claims):
    def statement(name, value):
        given = {"datavalue": {"type": "wikibase-entityid", "value": {"id": f"Q{abs(value)}"}}} if value else {}
        return {"mainsnak": {"property": name, **given}, "rank": "deprecated" if value < 0 else "normal"}

    return {
        "type": "item",
        "id": f"Q{number}",
        "labels": {language: {"value": label} for language, label in labels.items()},
        "descriptions": {"en": {"value": f"thing {number}"}},
        "aliases": {"en": [{"value": "it"}, {"value": "the one"}]} if number == 1 else [],
        "claims": {name: [statement(name, value) for value in values] for name, values in claims.items()} or [],
    }


def dump(items):
    return "[\n" + ",\n".join(map(json.dumps, items)) + "\n]\n"


ITEMS = [
    item(1, {"en": "Odense", "da": "Odense"}, P17=[3, -4, 0], P31=[9]),
    item(2, {"mul": "Lund", "da": "Lund by"}, P17=[4]),
    item(3, {"en": "Denmark", "da": "Danmark"}),
    item(4, {"en": "Sweden", "da": "Sverige"}),
    item(5, {"en": "Nowhere"}, P17=[3]),
    item(6, {"mul": "Oslo"}, P17=[5, 77]),
    {"type": "property", "id": "P17", "labels": {"en": {"value": "country"}}},
]


def extract(source, out, **options):
    options = ExtractAnalogiesOptions(**{"languages": ("da", "en")} | options)
    extract_analogies(source, out=out, options=options, overwrite=True)
    return load_facts(out)


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)])
def test_a_dump_gives_its_labelled_facts_that_are_not_deprecated(tmp_path, suffix, pack):
    (source := tmp_path / f"all.json{suffix}").write_bytes(pack(dump(ITEMS).encode()))
    facts = extract(source, tmp_path / "out")
    assert facts.parts["train"] == [("P17", "Q1", "Q3"), ("P17", "Q2", "Q4")]
    assert facts.entities["Q2"].labels == {"da": "Lund by", "en": "Lund"}
    assert (facts.properties, facts.entities["Q1"].types) == ({"P17": "country"}, ["Q9"])
    texts = [facts.entities["Q1"].text(*way) for way in [("en", "alias"), ("en", "description"), ("da", "alias")]]
    assert texts == ["Odense, the one", "Odense, thing 1", "Odense"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", dump(ITEMS)[:-30].encode(), "line 8: cut off"),
        ("a.json", dump(ITEMS)[:-2].encode(), "cut off after line 8"),
        ("a.json.gz", gzip.compress(dump(ITEMS * 3000).encode())[:-500], r"line \d{4,} of .* is cut off"),
        ("a.json", dump(ITEMS[2:]).encode(), "fewer --languages"),
        ("a.json", dump(ITEMS[4:]).encode(), "no label in da; give --languages that it has, such as en,mul"),
        ("a.jsonl", b'{"property": "P1"}', "line 1: a fact needs"),
    ],
    ids=range(6),
)
def test_a_broken_source_is_named_and_leaves_nothing(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        extract(tmp_path / name, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_memory_does_not_grow_with_the_dump(tmp_path):
    peaks = []
    for size in (1_500, 1_500, 15_000):  # the first run also imports
        (source := tmp_path / "all.json").write_text(dump(item(n, {"mul": f"n{n}"}, P17=[n % 50]) for n in range(size)))
        tracemalloc.start()
        assert sum(map(len, extract(source, tmp_path / "out", pairs=100).parts.values())) == 100
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


@pytest.mark.parametrize("seed", range(3))
def test_no_pair_of_entities_or_of_labels_is_in_two_parts(seed):
    # In Danish, Q7 and Q107 are spelt alike, and P2 is P1 the other way round.
    entities = {f"Q{n}": Entity({"en": f"e{n}", "da": f"D{n % 100}" if n < 100 else f"d{n % 100}"}) for n in range(200)}
    facts = [Fact("P1", f"Q{n}", f"Q{n + 1}") for n in range(0, 200, 2)]
    parts = split_facts(facts + [Fact("P2", b, a) for _, a, b in facts], entities, seed)
    pairs = [{frozenset(int(name[1:]) % 100 for name in fact[1:]) for fact in part} for part in parts.values()]
    assert all(not a & b for a, b in combinations(pairs, 2))
    assert [len(part) for part in parts.values()] == [160, 20, 20]


@pytest.mark.parametrize("seed", range(3))
def test_a_held_out_subject_is_named_in_no_other_part(seed):
    # Everybody is born in a town and dies in another, and 20 of the 40 towns are somebody's. Q7 is spelt like Q107.
    entities = {f"Q{n}": Entity({"en": f"e{n}", "da": f"d{n % 100 if n < 200 else n}"}) for n in range(300)}
    facts = [
        Fact(name, f"Q{n}", f"Q{200 + (n + by) % 20}") for name, by in (("P19", 0), ("P20", 1)) for n in range(200)
    ]
    facts += [Fact("P17", f"Q{n}", f"Q{290 + n % 5}") for n in range(200, 240)]
    parts = split_facts(facts, entities, seed)
    for part, other in permutations(parts, 2):
        named = {entities[name].labels["da"] for fact in parts[other] for name in fact[1:]}
        assert part == "train" or named.isdisjoint(entities[fact.subject].labels["da"] for fact in parts[part])
    assert Counter(fact.property for fact in parts["test"]) == {"P19": 20, "P20": 20, "P17": 4}


def test_the_seed_and_not_the_order_of_the_lines_decides_the_split(facts_file, data, tmp_path):
    (turned := tmp_path / "facts.jsonl").write_text(
        "\r\n\r\n".join(facts_file.read_text().splitlines()[::-1]), "utf-16"
    )
    assert extract(turned, tmp_path / "out").parts == load_facts(data).parts
    assert extract(turned, tmp_path / "out", seed=1).parts != load_facts(data).parts
    assert list(extract(turned, tmp_path / "out", properties=("P37",)).properties) == ["P37"]


def typed_facts(folder, entity):
    """With ids in lower case, keys in capitals, and labels as scraping leaves them."""
    rows = [("århus", "dk", " A\u030arhus\n by", "claims"), ("lund", "se", "Lund \ud83d", "labels")]
    keys = ["Property", "Subject", "Object", "Subject_Labels", "Object_Labels"]
    records = [dict(zip(keys, ["in", a, b, {"EN": c}, {"en": d}], strict=True)) for a, b, c, d in rows]
    (folder / "facts.jsonl").write_text("\n".join(map(json.dumps, records)))
    (folder / "entities.jsonl").write_text(json.dumps(entity))
    (folder / "properties.jsonl").write_text('{"ID": " in", "Label": "lies in"}')
    return extract(folder / "facts.jsonl", folder / "out", languages=("en",))


def test_the_files_beside_the_facts_are_joined_whatever_their_case(tmp_path):
    facts = typed_facts(tmp_path, {"Id": "a\u030arhus", "Types": "town", "aliases": {"EN": "Aarhus"}})
    assert facts.entities["ÅRHUS"] == Entity({"en": "Århus by"}, {"en": ["Aarhus"]}, {}, ["TOWN"])
    assert (facts.entities["LUND"].labels, facts.properties) == ({"en": "Lund \ufffd"}, {"IN": "lies in"})


@pytest.mark.parametrize(
    ("entity", "cause"), [({"name": "lund"}, 'there is no "id"'), ({"id": "lund", "aliases": ["L"]}, "an entity needs")]
)
def test_a_wrong_entity_is_named_by_its_line(tmp_path, entity, cause):
    with pytest.raises(InputError, match=rf"entities\.jsonl, line 1: {cause}"):
        typed_facts(tmp_path, entity)


def test_a_part_without_an_analogy_is_warned_of(tmp_path):
    towns = [item(number, {"mul": f"town {number}"}, P17=[3]) for number in range(10, 30)]
    (source := tmp_path / "all.json").write_text(dump([*towns, ITEMS[2]]))
    (tmp_path / "entities.jsonl").write_text("")
    done = extract_analogies(source, out=tmp_path / "out", options=ExtractAnalogiesOptions(languages=("en",)))
    assert done.pairs["test"]
    assert "test analogy, which takes two pairs" in done.warnings[0]
    assert len(json.loads((tmp_path / "out/lmgraft.json").read_text())["inputs"]) == 1
