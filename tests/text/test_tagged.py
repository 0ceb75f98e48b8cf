import pytest

from lmgraft import InputError
from lmgraft.text.tagged import Tagged, read_tagged, read_training_tags

COLUMNS = "Café NNP B-NP\ncosts VBZ B-VP\n# # B-NP\n5 CD I-NP\n\nIt PRP B-NP\n, , O\n"
CLEAN = [
    Tagged(["Café", "costs", "#", "5"], ["B-NP", "B-VP", "B-NP", "I-NP"], ["NNP", "VBZ", "#", "CD"]),
    Tagged(["It", ","], ["B-NP", "O"], ["PRP", ","]),
]


def table(row, header):
    blocks = [
        "".join(
            row.format(*cells, n=n, first="" if at else f"Sentence: {n}") + "\n"
            for at, cells in enumerate(zip(each.words, each.pos, each.tags, strict=True))
        )
        for n, each in enumerate(CLEAN, 1)
    ]
    return header + "\n" + "\n".join(blocks)


def read(tmp_path, text, name="tags.txt", encoding="utf-8", **options):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_tagged(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        (COLUMNS, "a.txt", "utf-8"),
        (COLUMNS.replace("\n", "\r\n"), "a.txt", "utf-16"),
        (COLUMNS.replace("é", "e\u0301").replace(" ", "  ") + "\n\n", "a.conll", "utf-8-sig"),
        ("-DOCSTART- -X- O\n\n# sent_id = 1\n" + COLUMNS, "a.txt", "utf-8"),
        (COLUMNS.replace(" ", "\t").replace("\n\n", "\n\t\t\n"), "a.tsv", "utf-8"),
        ("Word;POS;Tag\n" + COLUMNS.replace(" ", ";").replace("\n\n", "\n;;\n"), "a.csv", "utf-8"),
        (
            "Chunks, second try\n\nWord;POS;Tag;Notes\n"
            + COLUMNS.replace(" ", ";").replace("\n\n", "\n\nWord;POS;Tag;Notes\n"),
            "a.csv",
            "utf-8",
        ),
        (table("{2}\t{0}\t{1}", "Label\tToken\tPOS"), "a.txt", "utf-16"),
        (table('"{0}"\t"{1}"\t"{2}"', '"word"\t"pos"\t"chunk"'), "mærker nr. 2.tsv", "utf-8"),
        (table('{n},"{0}","{1}",{2}', "sentence_id,words,pos,labels").replace("\n\n", "\n"), "a.csv", "utf-8"),
        (table("{first};{0};{1};{2}", "Sentence #;Word;POS;Tag").replace("\n\n", "\n"), "a.csv", "utf-8"),
        (table("{0};{1};{2};seen", "Word;POS;Tag;Notes").replace("\n\n", "\n;;;seen\n"), "a.csv", "utf-8"),
        (COLUMNS.replace("B-NP", "b-np").replace(" O", " o"), "a.txt", "utf-8"),
    ],
)
def test_columns_as_people_save_them(tmp_path, text, name, encoding):
    assert read(tmp_path, text, name, encoding) == CLEAN


@pytest.mark.parametrize(("name", "quote"), [("a.tsv", '"'), ("a.tsv", '""""'), ("a.txt", '""""')])
def test_a_quote_is_a_word_and_joins_no_lines(tmp_path, name, quote):
    text = f"{quote}\tO\nBo\tB-PER\n{quote}\tO\n"
    assert read(tmp_path, text, name) == [Tagged(['"', "Bo", '"'], ["O", "B-PER", "O"], [])]


def test_comments_that_outnumber_the_words_do_not_hide_the_separator(tmp_path):
    text = "# newdoc\n# sent_id = 1\n# text = New York\n1\tNew York\tB-LOC\n"
    assert read(tmp_path, text) == [Tagged(["New York"], ["B-LOC"], [])]


def test_conllu_gives_its_words_and_not_the_tokens_that_join_them(tmp_path):
    rows = [("1-2", "du", "_"), ("1", "de", "ADP"), ("2", "le", "DET"), ("2.1", "x", "X"), ("3", "10 000", "NUM")]
    text = "# text = du 10 000\n" + "".join(f"{a}\t{b}\t_\t{c}\tx{c}" + "\t_" * 5 + "\n" for a, b, c in rows)
    assert read(tmp_path, text, "a.conllu") == [Tagged(["de", "le", "10 000"], ["ADP", "DET", "NUM"], [])]
    assert read(tmp_path, text, column=5)[0] == Tagged(
        ["de", "le", "10 000"], ["xADP", "xDET", "xNUM"], ["ADP", "DET", "NUM"]
    )


def test_numbered_names_have_their_tags_in_the_third_column(tmp_path):
    text = '# text = "Bo\n1\t"\tO\t-\ts\n2\tBo\tB-PER\t-\ts\n'
    assert read(tmp_path, text, "a.iob2") == [Tagged(['"', "Bo"], ["O", "B-PER"], [])]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "is empty"),
        ("one\ntwo\n", "no column of tags"),
        (COLUMNS + "cut NN", "line 8: 2 cells where other lines have 3"),
        ("a X O\n" * 2001, "line 1: a sentence of over 2,000"),
        ("a X O\n\n" * 30, "after every word"),
        ("a B-NP\nb O\n", "one sentence"),
        ("a O\n\nb O\n", "every word the tag"),
        ("B-PER Bo\nO ran\n\nO Yes\n", "tags where its words should be"),
        ("a B-PER\nb I-PER\n\nc 0\n", "line 4: '0' stands among tags of spans"),
        ("Ord Mærke\na B-PER\nb I-PER\n\nc O\n", "line 1: 'Mærke' stands among"),
        ('a,O\n",O\nb,O\n",O\nc,O\n', "line 2: 1 cells"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_learned_from_says_why(tmp_path, text, cause):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_training_tags(tmp_path / "a.txt")
