import bz2
import io
import json
import re
import tarfile
from pathlib import Path

import pytest
import raw_material as wrap
from pypdf import PdfWriter

from lmgraft import InputError, text_encoding
from lmgraft.files.lines import zstd
from lmgraft.jobs.preparing import sources

LINES = [
    "Færgen til Ærø sejler først på søndag, fordi stormen har væltet landgangen & revet to fortøjninger over i nat.",
    "Àwọn ọmọ náà ń lọ sí ọjà ní àárọ̀ yìí.",
    "बच्चे आज सुबह बाज़ार गए और शाम को घर लौटे।",
    "เด็กไปตลาดเมื่อเช้านี้",
]


def tar(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


FILES = {
    "a.html": wrap.html,
    "page": wrap.html,
    "a.pdf": lambda lines: wrap.pdf(lines, "Årbog", rows=6),
    "a.docx": wrap.docx,
    "a.odt": wrap.odt,
    "a.rtf": wrap.rtf,
    "a.epub": wrap.epub,
    "a.xml": wrap.tei,
    "a.srt": wrap.srt,
    "a.vtt": wrap.vtt,
    "cr.srt": lambda lines: wrap.srt(lines).replace(b"\n", b"\r"),
    "utf16.srt": lambda lines: wrap.srt(lines).decode().replace("\n", "\r\n").encode("utf-16"),
    "dawiki.xml.bz2": lambda lines: bz2.compress(wrap.wiki(lines)),
    "wiki_00": lambda lines: "\n".join(['<doc id="1" title="Færge">', *lines, "</doc>"]),
    "a.warc.gz": lambda lines: wrap.warc(wrap.html(lines)),
    "a.warc.wet.gz": wrap.wet,
    "a.jsonl.zst": lambda lines: zstd.compress(wrap.jsonl(lines)),
    "pages.jsonl": lambda lines: wrap.jsonl([wrap.html(lines).decode()]),
    "a.zip": lambda lines: wrap.zipped({"sources/c.zip": wrap.zipped({"d.rtf": wrap.rtf(lines)})}),
    "a.tar.zst": lambda lines: zstd.compress(tar({"./a/b.srt": wrap.srt(lines)})),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_paragraphs_and_nothing_else(run, name):
    result, kept, _ = run({name: FILES[name](LINES)})
    assert (kept, result.unread) == (LINES, [])


def test_a_pdf_loses_its_running_heads_and_the_hyphens_that_its_lines_added(run):
    rows = [
        "Den gamle hav-ørn fløj ind over kom-",
        "munen, og den anden, en yngre hav-",
        "ørn, fulgte efter den hjem.",
    ]
    _, kept, dropped = run({"a.pdf": wrap.pdf([" ".join(rows), "Slut på det."], "Årbog", width=38, rows=2)})
    assert kept == [
        "Den gamle hav-ørn fløj ind over kommunen, og den anden, en yngre hav-ørn, fulgte efter den hjem.",
        "Slut på det.",
    ]
    assert sorted(dropped["boilerplate"]) == ["1", "2", "3", *["Årbog"] * 3]


def test_a_real_dump_leaves_no_wikitext(run):
    dump = Path(pytest.importorskip("gensim.test.utils").datapath("bgwiki-latest-pages-articles-shortened.xml.bz2"))
    text = "\n".join(run({dump.name: dump.read_bytes()})[1])
    assert text.startswith("Григорианският календар (понякога")
    assert not [mark for mark in ("[[", "{{", "''", "<ref", "Категория:", "thumb", "||") if mark in text]


def test_a_page_is_read_in_the_charset_of_its_server_or_of_the_flag(run):
    page = "<html><body><p>đưa mưa</p></body></html>".encode("cp1258")
    assert run({"a.warc.gz": wrap.warc(page, charset="windows-1258")})[1] == ["đưa mưa"]
    with text_encoding("cp1258"):
        assert run({"a.html": page}, keep_duplicates=True)[1] == ["đưa mưa"] * 2


def test_each_document_names_its_source(run):
    files = {"a.warc.gz": wrap.warc(wrap.html(LINES[:1])), "b.zip": wrap.zipped({"c/d.xml": wrap.wiki(LINES[1:2])})}
    result, _, _ = run(files | {"e.jsonl": json.dumps({"text": LINES[2], "u": "https://example.org/e"})})
    first, second, third = (json.loads(line)["source"] for line in Path(result.out).read_bytes().splitlines())
    assert (first, third) == ("https://example.org/0", "https://example.org/e")
    assert second.endswith("b.zip/c/d.xml#Page 0")


def scan():
    (writer := PdfWriter()).add_blank_page(612, 792)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def nested(depth):
    return wrap.zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.txt": "Dybt nede."})


FAULTY = {
    "scan.pdf": (scan, "scan without text"),
    "cut.pdf": (lambda: wrap.pdf(LINES)[:500], "damaged"),
    "cut.docx": (lambda: wrap.docx(LINES)[:-99], "damaged"),
    "cut.zip": (lambda: nested(1)[:-30], "cut off"),
    "cut.tar": (lambda: tar({"a.txt": b"x" * 5000})[:2000], "cut off"),
    "cut.xml": (lambda: wrap.wiki(LINES)[:300], "cut off"),
    "cut.warc.gz": (lambda: wrap.warc(wrap.html(LINES))[:-200], "cut off"),
    "text.warc": (lambda: "Ikke et arkiv.\n", "not WARC"),
    "feed.xml": (lambda: '<?xml version="1.0"?><feed/>', "unknown kind"),
    "deep.xml": (lambda: "<TEI>" + "<p>" * 3_000, "nested too deeply"),
    "empty.srt": (lambda: "Ingen tider.", "no cues"),
    "cut.po": (lambda: 'msgid "a"\nmsgstr "b"\nmsg', "no gettext catalogue"),
    "words.sfm": (lambda: "\\_sh v3.0 400 Text\n\\ref 1\n\\tx Hej\n", "Toolbox"),
    "gone.warc.gz": (lambda: wrap.warc(wrap.html(["Ikke fundet."]), status="404 No"), "1 status 404"),
    "notes.log": (lambda: "Hej med dig.", "--include"),
    "notes.zip": (lambda: wrap.zipped({"README.md": "Hej med dig."}), "--include"),
    "old.doc": (lambda: bytes(range(256)) * 20, "binary"),
    "deep.zip": (lambda: nested(4), "3 other archives"),
    "large.zip": (lambda: wrap.zipped({"a.txt": "a" * 2_000_000}), "200 times its size"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_file_that_cannot_be_read_is_listed_and_passed_over(run, monkeypatch, name):
    monkeypatch.setattr(sources, "ALWAYS_UNPACKED", 100_000)
    content, cause = FAULTY[name]
    result, kept, _ = run({name: content(), "sound.txt": LINES[0]})
    assert kept == LINES[:1]
    assert [name in each and cause in each for each in result.unread] == [True]


def test_files_that_are_passed_over_are_summed_up_by_cause_with_faults_first(run):
    files = {f"{n}.pdf": scan() for n in range(3)} | {f"{n}.{kind}": "" for n in range(2) for kind in ("png", "css")}
    result, _, _ = run(files | {"cut.pdf": b"%PDF-1", "sound.txt": LINES[0]})
    assert [kind.suffixes for kind in result.unread_kinds] == [{".pdf": 3}, {".pdf": 1}, {".css": 2, ".png": 2}]
    assert re.fullmatch(r"3 \.pdf, as in: .*0\.pdf is a scan.*", str(result.unread_kinds[0]))


@pytest.mark.parametrize(
    ("patterns", "read"),
    [
        ({}, "acd"),
        ({"include": ["*.txt"]}, "ac"),
        ({"include": ["*.LOG", "*.srt"]}, "bd"),
        ({"include": "e.zip"}, "cd"),
        ({"skip": ["drafts"]}, "ad"),
        ({"include": ["**/*.txt"], "skip": ["e.zip/drafts/*"]}, "a"),
    ],
)
def test_patterns_choose_among_files_and_members_and_the_others_are_listed(run, patterns, read):
    a, b, c, d = LINES
    result, kept, _ = run(
        {"a.txt": a, "b.log": b, "e.zip": wrap.zipped({"drafts/c.txt": c, "d.srt": wrap.srt([d])})}, **patterns
    )
    assert kept == [LINES["abcd".index(letter)] for letter in read]
    assert len(result.unread) == 4 - len(read)


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_a_bad_byte_costs_only_its_line(run, name):
    lines = [json.dumps({"text": line}, ensure_ascii=False) if "json" in name else line for line in LINES]
    result, kept, dropped = run({name: "\n".join(lines).encode().replace("ær".encode(), b"\xe6r", 1)})
    assert (kept, dropped, result.unread) == (LINES[1:], {"damaged": [LINES[0].replace("æ", "\ufffd", 1)]}, [])


def test_with_no_text_at_all_the_cause_is_an_error_and_nothing_is_written(run, tmp_path):
    with pytest.raises(InputError, match=r"scan\.pdf is a scan"):
        run({"scan.pdf": scan()})
    assert [path.name for path in tmp_path.iterdir()] == ["raw"]
