"""Every letter ends in the corpus, in the dropped file under a true reason, or in a file that is listed as unread."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from itertools import count, pairwise

import pytest
import raw_material as wrap
import regex
from hypothesis import HealthCheck, Phase, given, settings, strategies as st

SENTENCES = [
    "Færgen til Ærø sejler ikke før søndag, for stormen har væltet landgangen.",
    "Àwọn ọmọ náà ń lọ sí ọjà ní àárọ̀ yìí.",
    "Ha'u la'o ba to'os, no nia mós di'ak.",
    "!Gâi ||goas, ti |hōse.",
    "वह न आया | माँ ने न पूछा | रात हो गई |",
    "เด็กไปตลาดเมื่อเช้านี้",
    "他不去，我也不去。",
    "雨の日は家で本を読む。",
    "Мы с ним не были в Stó:lō.",
    "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ ᠪᠢᠴᠢᠭ",
    "ልጆቹ ወደ ገበያ ሄዱ።",
    "کتاب‌ها را به خانه بردم.",
]


@dataclass(frozen=True)
class Format:
    file: Callable[[list[str]], bytes | str]  # of paragraphs in its markup
    inline: list[str]  # each with * for the words inside it
    asides: list[str]
    spelt: Callable[[str], str] = escape
    nests: bool = True


def each(pattern, before="", after=""):
    return lambda lines: (
        before + "".join(pattern.replace("#", str(at)).replace("*", line) for at, line in enumerate(lines)) + after
    )


def tags(names):
    return [f"<{name}>*</{name.split()[0]}>" for name in names.split(",")]


def run_of(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def dump(lines):
    spaces = '<namespaces><namespace key="6">Fil</namespace><namespace key="14">Kategori</namespace></namespaces>'
    text = escape("\n\n".join(lines))
    page = f"<page><ns>0</ns><revision><text>{text}</text></revision></page>"
    return f"<mediawiki><siteinfo>{spaces}</siteinfo>{page}</mediawiki>"


HTML = tags("b,span class=x,a href=/x,em,font,time,label,ruby,my-own")
HTML_ASIDES = [
    "<rt>*</rt>",
    "<sup class=reference>*</sup>",
    "<img alt='*'>",
    "<span hidden>*</span>",
    "<svg><text>*</text></svg>",
]
WORD = [
    *tags("w:hyperlink,w:ins,w:smartTag,w:moveTo,w:fldSimple,w:bdo"),
    "<w:sdt><w:sdtContent>*</w:sdtContent></w:sdt>",
]
WORD += ["<w:r><w:ruby><w:rubyBase>*</w:rubyBase></w:ruby></w:r>"]
WORD_ASIDES = [
    "<w:del><w:r><w:delText>*</w:delText></w:r></w:del>",
    "<w:r><w:rPr><w:vanish/></w:rPr><w:t>*</w:t></w:r>",
]
WORD_ASIDES += ["<w:r><w:ruby><w:rt><w:r><w:t>*</w:t></w:r></w:rt></w:ruby></w:r>"]
PAGE = each("<p>*</p>", "<!doctype html><body>")
FORMATS = {
    "a.html": Format(PAGE, HTML, HTML_ASIDES),
    "a.warc.gz": Format(lambda lines: wrap.warc(PAGE(lines).encode()), HTML, HTML_ASIDES),
    "a.epub": Format(lambda lines: wrap.epub(lines, str), HTML, HTML_ASIDES),
    "a.docx": Format(lambda lines: wrap.word_package(each("<w:p>*</w:p>")(lines)), WORD, WORD_ASIDES, run_of),
    "a.odt": Format(
        lambda lines: wrap.open_document(each("<text:p>*</text:p>")(lines)),
        tags("text:span,text:a,text:meta,text:ruby-base,text:title"),
        ["<text:note><text:p>*</text:p></text:note>", *tags("office:annotation,text:ruby-text,svg:desc")],
    ),
    "a.rtf": Format(
        each("*\\par\n", "{\\rtf1\\ansi ", "}"),
        ["{\\b *}", "{\\i\\fs20 *}", '{\\field{\\\x2a\\fldinst{HYPERLINK "https://example.org"}}{\\fldrslt{*}}}'],
        ["{\\footnote\\pard {\\i *}}", "{\\header *}"],
        wrap.rtf_spelt,
    ),
    "tei.xml": Format(
        each("<p>*</p>", "<TEI><text><body>", "</body></text></TEI>"),
        [*tags("hi,name,q,supplied,unknown"), "<choice>\n <corr>*</corr>\n <sic/>\n</choice>"],
        ["<note><p>*</p></note>", "<gap><desc>*</desc></gap>", *tags("del,fw"), "<app><rdg>*</rdg></app>"],
    ),
    "wiki.xml": Format(
        dump,
        [*tags("span,small,u"), "{{lang|xx|*}}"],
        ["<ref>*</ref>", "{{note|*}}", "[[Fil:A|thumb|*]]", "[[kategori : *]]", "<!-- * -->"],
        lambda text: escape(text).replace("|", "&#124;"),
    ),
    "links.xml": Format(
        dump, ["[[S:t Olof|*]]", "[[wikt:ord|*]]", "[https://example.org <b>*</b>]"], ["<ref>*</ref>"], nests=False
    ),
    "a.srt": Format(
        each("#\n00:0#:00,000 --> 00:0#:02,000\n*\n\n"), [*tags("i,font color=red"), "{\\i1}*{\\i0}"], ["<rt>*</rt>"]
    ),
    "a.vtt": Format(
        each("NOTE before cue #\n\ncue-#\n0#:00.000 --> 0#:02.000 align:start\n*\n\n", "WEBVTT\n\n"),
        [*tags("c,b,lang xx,ruby"), "<00:00:01.000>*"],
        ["<rt>*</rt>", "<v *>"],
    ),
    "a.ass": Format(
        each(
            "Dialogue: 0,0:0#:00.00,0:0#:02.00,Default,,0,0,0,,*\n",
            "[Script Info]\nScriptType: v4.00+\n[V4+ Styles]\n[Events]\n",
        ),
        ["{\\i1}*{\\i0}", "{\\k20}*"],
        ["{*}"],
        str,
    ),
    "a.tmx": Format(
        each(
            '<tu><tuv xml:lang="en"><seg>No #</seg></tuv><tuv xml:lang="xx"><seg>*</seg></tuv></tu>',
            "<tmx><body>",
            "</body></tmx>",
        ),
        [*tags("g,hi"), "<bpt>&lt;b&gt;</bpt>*<ept>&lt;/b&gt;</ept>"],
        ["<ph>&lt;img alt='<sub>*</sub>'&gt;</ph>"],
    ),
    "a.xlf": Format(
        each(
            "<unit><segment><source>No #</source><target>*</target></segment></unit>",
            '<xliff srcLang="en"><file>',
            "</file></xliff>",
        ),
        tags("pc,mrk,g"),
        ["<ph>*</ph>"],
    ),
    "a.po": Format(each('msgid "No #"\nmsgstr ""\n"*"\n\n'), [*tags("b,a href='/x'"), '"\n"*'], [], str),
    "a.usfm": Format(
        each("\\p\n\\v # *\n", "\\id MAT\n\\c 1\n"),
        ["\\+nd *\\+nd\0", "\\+wj *\\+wj\0", '\\zaln-s |x-strong="G1"\\\0*\\zaln-e\\\0'],
        ["\\f + \\fr 1:1 \\ft *\\f\0", "\\x - \\xt *\\x\0"],
        str,
    ),
    "a.usx": Format(each('<para style="p"><verse number="#"/>*</para>', "<usx>", "</usx>"), tags("char"), tags("note")),
    "a.eaf": Format(
        each(
            '<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a#"><ANNOTATION_VALUE>*</ANNOTATION_VALUE>'
            "</ALIGNABLE_ANNOTATION></ANNOTATION>",
            '<ANNOTATION_DOCUMENT><TIER TIER_ID="A">',
            "</TIER></ANNOTATION_DOCUMENT>",
        ),
        [],
        [],
    ),
    "a.txt": Format(each("*\n"), [], [], str),
    "a.jsonl": Format(wrap.jsonl, [], [], str),
    "a.zip": Format(lambda lines: wrap.zipped({"sources/a.html": PAGE(lines)}), HTML, HTML_ASIDES),
}


def marked(sentence, form, rng, asides, depth=0):
    """Cut at random places, with markup round some of the parts, and so on inside those."""
    letters = regex.findall(r"\X", sentence)
    if len(letters) < 2 or depth == (3 if form.nests else 1) or not form.inline:
        return form.spelt(sentence)
    cuts = sorted({0, len(letters), *(rng.randrange(len(letters)) for _ in range(3))})
    parts = []
    for start, end in pairwise(cuts):
        inner = marked(text := "".join(letters[start:end]), form, rng, asides, depth + 1)
        if rng.random() < 0.6 and text == text.strip():
            before, _, after = rng.choice(form.inline).rpartition("*")
            inner = before + inner + after
        if form.asides and rng.random() < 0.2:
            asides.append(f"ἄλλο{len(asides)}ς")
            inner += rng.choice(form.asides).replace(
                "*", form.spelt(asides[-1]) if form.spelt is wrap.rtf_spelt else asides[-1]
            )
        parts.append(inner)
    return "".join(parts).replace("\0", "*") if depth == 0 else "".join(parts)


def letters(lines):
    return Counter(regex.findall(r"[\p{L}\p{M}]", "".join(lines)))


def quick(examples):
    return settings(
        max_examples=examples,
        phases=[Phase.generate],
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


@pytest.mark.parametrize("name", FORMATS)
@quick(5)
@given(st.permutations(SENTENCES), st.randoms(use_true_random=True))
def test_markup_anywhere_leaves_each_sentence_whole_and_what_it_holds_is_accounted_for(run, name, sentences, rng):
    form, asides, sentences = FORMATS[name], [], sentences[:9]
    result, kept, dropped = run({name: form.file([marked(each, form, rng, asides) for each in sentences])}, workers=1)
    assert (kept, result.unread) == (sentences, [])
    assert set(dropped) <= {"aside", "markup", "boilerplate", "translation"}
    gone = "\n".join(line for lines in dropped.values() for line in lines)
    assert [gone.count(aside) for aside in asides] == [1] * len(asides)
    assert sum(result.total.dropped_bytes.values()) == len(gone.encode()) + bool(gone)


@quick(8)
@given(st.permutations(SENTENCES[:-1]), st.integers(20, 70), st.integers(3, 30))
def test_a_pdf_keeps_every_letter_wherever_its_lines_and_pages_break(run, sentences, width, rows):
    _, kept, dropped = run({"a.pdf": wrap.pdf(sentences, width=width, rows=rows)}, workers=1)
    assert letters(kept) == letters(sentences)
    assert set(dropped) <= {"boilerplate"}


@quick(15)
@given(
    st.lists(
        st.lists(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4).map(" ".join), min_size=1), min_size=1
    )
)
def test_whatever_is_dropped_as_a_copy_is_in_the_corpus(run, documents):
    numbers = count()
    records = ({"text": "\n".join(lines), "about": {"title": f"Ὁ τίτλος {next(numbers)}"}} for lines in documents)
    _, kept, dropped = run({"a.jsonl": "\n".join(map(json.dumps, records))}, keep_foreign=True, workers=1)
    lines = [line for document in documents for line in document]
    assert letters(kept + dropped.get("duplicate", [])) == letters(lines)
    assert {each for each in SENTENCES if each in "\n".join(kept)} == {
        each for each in SENTENCES if each in "\n".join(lines)
    }
    assert dropped["aside"] == [f"Ὁ τίτλος {number}" for number in range(len(documents))]
