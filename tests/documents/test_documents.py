"""Prose extraction from HTML, XHTML, Markdown, EPUB and subtitles."""

import gzip
import html
import io
import json
import lzma
import re
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wsd
from wsd.documents import markup as markup_module
from wsd.documents import read_documents

CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="book/content.opf"/></rootfiles></container>"""
PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf"><manifest>
<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>
<item id="z" href="../z%20z.xhtml" media-type="application/xhtml+xml"/>
<item id="cover" href="cover.svg" media-type="image/svg+xml"/></manifest>
<spine><itemref idref="cover"/><itemref idref="z"/><itemref idref="a"/></spine></package>"""
PAGE = '<?xml version="1.0"?><html><head><title/><script/></head><body><p>{}</p></body></html>'
BOOK = {
    "mimetype": "application/epub+zip",
    "META-INF/container.xml": CONTAINER,
    "book/content.opf": PACKAGE,
    "book/cover.svg": "<svg/>",
    "book/a.xhtml": PAGE.format("The end"),
    "z z.xhtml": PAGE.format("The start"),
}


def make_zip(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            if content is not None:
                archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return data.getvalue()


@pytest.fixture
def reports():
    return []


@pytest.fixture
def read_prose(tmp_path, reports):
    def read_prose(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        (document,) = read_documents(tmp_path / name, report=reports.append, **options)
        return "".join(document.pieces())

    return read_prose


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<h1>Hot</h1><p>dogs\r\n\r\n bark<li>one<li>two", "Hot\n\ndogs bark\n\none\n\ntwo"),
        ("<td>ice</td><td>cream</td>", "ice\n\ncream"),
        ("<b>B</b>ass <i> and </i> fish&shy;ing &amp; caf&eacute;", "Bass and fishing & café"),
        ("one<br> two<br><br>three", "one\ntwo\n\nthree"),
        ("<head><title>t</title><style>p{}</style><body>a<script>if(a<b)c</script>", "a"),
        ("<nav>Home</nav><!-- no --><img alt=no>a<pre>x = 1</pre>b<p hidden>no</p>", "a\n\nb"),
        ("<p hidden>no<p>a</body></html><p>b", "a\n\nb"),
        ("take <code>x</code> place", "take […] place"),
        ("the 1<sup>st</sup> bass<sup><a href=#n>2</a></sup>.", "the 1st bass."),
        ("<p>A crane<sup>1 flew.<p>It<sup>2</sup> left.", "A crane flew.\n\nIt left."),
        ("<div>Run <code>it now.<p>Then <code>x</code> rest.", "Run it now.\n\nThen […] rest."),
        ('a crane<a epub:type="noteref">1</a> flew', "a crane flew"),
        ('a crane<a role="doc-noteref" href=#n>i</a> flew', "a crane flew"),
        ('har<span epub:type="pagebreak">12</span>bour', "harbour"),
        ('har<span epub:type="pagebreak"/>bour wall', "harbour wall"),
        ('har<span class="pagenum">[Pg 12]</span>bour', "harbour"),
        ('a crane<a href="n.html#1">[1]</a>, see <a href="#2">2</a>', "a crane, see 2"),
        ("<head><noscript>no</noscript></head><body hidden><p hidden=until-found>a", "a"),
        ("a<pre>void addKey (const char name, const char use, int size, int n);</pre>", "a"),
        ("river</br>bank", "river\nbank"),
        ("if <m:math><m:mi>x</m:mi><m:annotation>frac</m:annotation></m:math> is", "if […] is"),
        ("a<span style='color:red; display: none'>no</span> b", "a b"),
        ("a crane<sup>a</sup>, M<sup>me</sup> and Java<sup>TM</sup>", "a crane, Mme and Java"),
        ("<sup>Terms may apply.</sup> a<sup>[citation needed]</sup>", "Terms may apply. a"),
        ("<pre>bass  swim\nhere\n\nx = 1</pre>", "bass swim\nhere\n\nx = 1"),
        ("<h1>Mail</h1><pre>The crane flew.</pre><pre>y = f(x)</pre>", "Mail\n\nThe crane flew."),
        ("a<script>w('<script>')</script> b<script>if (a<b", "a b"),
        pytest.param("<b>a" * 600 + "<script>x</script><p>b", "a" * 600 + "\n\nb", id="script"),
        pytest.param("<div>" * 5000 + "deep", "deep", id="deep"),
    ],
)
def test_html(read_prose, markup, expected):
    assert read_prose("a.html", markup) == expected + "\n\n"


@pytest.mark.parametrize(
    "tag", ["title", "textarea", "iframe", "plaintext", "select", "svg", "math", "template", "pre"]
)
def test_an_unclosed_tag_does_not_consume_later_paragraphs(read_prose, tag):
    for name, source in (
        ("a.html", f"<p>One <{tag}> two.<p>Three <b>four</b>."),
        ("a.md", f"One <{tag}> two.\n\nThree **four**."),
        ("a.md", f"<{tag}> One two.\n\nThree **four**."),
    ):
        assert re.findall(r"\w+", read_prose(name, source)) == ["One", "two", "Three", "four"]


def test_unclosed_tags_do_not_deepen_the_tree(read_prose):
    source = "<div><b>a</b> bass " * 20_000
    assert read_prose("a.html", source) == "a bass\n\n" * 20_000


@pytest.mark.parametrize("trailer", ["", "&nbsp;", "<br>"], ids=["xml", "entity", "malformed"])
def test_xhtml(read_prose, trailer):
    body = f'The <![CDATA[crane & <co>]]> <a id="x"/>flew<sup/>.{trailer}'
    assert read_prose("a.xhtml", PAGE.format(body)) == "The crane & <co> flew.\n\n"
    assert read_prose("a.html", PAGE.format(body)) == "The crane & <co> flew.\n\n"


def test_xhtml_follows_xml_nesting_and_namespace_prefixes(read_prose):
    source = '<h:html xmlns:h="h" xmlns:e="e"><h:p>a<h:a e:type="noteref">1</h:a></h:p>b</h:html>'
    assert read_prose("a.xhtml", source) == "a\n\nb\n\n"


FRAGMENTS = [
    *["<title>", "</title>", "<sup>", "</sup>", "<code>", "<pre>", "</pre>", "<p>", "<a/>"],
    *["<!--", "-->", "<![CDATA[", "]]>", "<", ">"],
    *["bass", " ", "\n", "\n\n", "---\n", "a: b\n", "`", "&", "- ", "...", "<v A>", "[", "]"],
    "1\n00:00:01,000 --> 00:00:02,000\n",
    "WEBVTT\n\n00:01.000 --> 00:02.000\n",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_any_markup_gives_normalized_prose_or_a_corpus_error(tmp_path_factory, source):
    (path := tmp_path_factory.mktemp("any") / "a").write_text(source)
    for format in ("html", "xhtml", "markdown", "srt", "vtt"):
        reports = []
        (document,) = read_documents(path, format=format, report=reports.append)
        try:
            text = "".join(document.pieces())
        except wsd.CorpusError:
            assert format in ("srt", "vtt")
            continue
        assert text.endswith("\n\n") if text else "no prose" in reports[-1]
        assert not re.search(r"^\s|  |\n{3}| \n|\n ", text)


@given(st.lists(st.text("abé<>&\"';#/!-", min_size=1), min_size=1))
def test_any_paragraphs_round_trip(paragraphs):
    markup = "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs)
    found = markup_module.extract_html(markup)
    assert found.split("\n\n") == [*paragraphs, ""]


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ("", "utf-8-sig", "It’s a café"),
        ("", "utf-16", "It’s a café"),
        ("", "cp1252", "It’s a café"),
        ("<meta charset=iso-8859-1>", "cp1252", "It’s a café"),
        ("<meta charset=iso-8859-1>", "utf-8", "It’s a café"),
        ("<meta charset=utf-8>", "cp1252", "It’s a café"),
        ("<meta charset=utf-16>", "cp1252", "It’s a café"),
        ("<meta charset=nonsense>", "cp1252", "It’s a café"),
        ("<meta charset=hex>", "cp1252", "It’s a café"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">', "koi8-r", "окунь"),
        ('<?xml version="1.0" encoding="Shift_JIS"?>', "shift_jis", "すずき"),
        ("<!-- <meta charset=koi8-r> --><meta charset=windows-1251>", "cp1251", "окунь"),
        ("<meta charset=gb2312>", "gbk", "朱镕基"),
        ("<meta charset=shift_jis>", "cp932", "①髙橋"),
        ("<meta charset=iso-8859-9>", "cp1254", "Ağaç’ın"),
        ("<meta charset=iso-2022-jp>", "iso2022_jp", "すずき"),
        pytest.param(f"<!--{' ' * 2000}--><meta charset=koi8-r>", "koi8-r", "да", id="late"),
        ("", "cp1250", "Złamał zamek w drzwiach."),
    ],
)
def test_encodings(read_prose, declaration, encoding, text):
    content = f"{declaration}<p>{text}".encode(encoding)
    assert (
        read_prose("a.htm", content)
        == read_prose("a.htm", content, encoding=encoding)
        == text + "\n\n"
    )


def test_a_damaged_page_is_not_garbled(read_prose):
    with pytest.raises(wsd.CorpusError, match="line 1: not utf-8"):
        read_prose("a.html", "<meta charset=utf-8>café".encode() + b"\xe9")


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.html", ""), ("a.html", "<pre><code>x</code></pre>"), ("a.md", "    x"), ("a.srt", "")],
)
def test_a_file_without_prose_is_reported(read_prose, reports, name, content):
    assert read_prose(name, content) == ""
    assert len(reports) == 1 and f"{name}: no prose found" in reports[0]


def test_markdown(read_prose):
    text = (
        "--- \r\ntitle: No\r\n--- \r\n# Hot\ndogs **bark** at [banks](http://a.b/c) ![no](a.png)\n"
        "in `code`.\n\n```python\nx = 1\n```\n\n    y = 2\n\n- ice\n- cream\n\na | b\n-|-\nc | d\n"
    )
    blocks = ["Hot", "dogs bark at banks in […].", "ice", "cream", "a", "b", "c", "d", ""]
    assert read_prose("a.md", text).split("\n\n") == blocks


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Put it in the <title> element.\n\nMore.", "Put it in the […] element.\n\nMore."),
        ("Use <style>.\n\nThen </style> ends it.", "Use […].\n\nThen ends it."),
        ("<script> tags run.\n\nMore.", "[…] tags run.\n\nMore."),
        ("<div>\nUse <script> or <!--.\n</div>\n\nMore.", "Use <script> or <!--.\n\nMore."),
        ("<!-- starts one.\n\nMore.", "<!-- starts one.\n\nMore."),
        ("<script>\nno\n\nno\n</script>\n\nPress <kbd>A</kbd>.", "Press […]."),
        ("A crane[^1] flew.\n\n[^1]: Twice.", "A crane flew.\n\nTwice."),
        ("---\nNote: it rains.\n\nStay in.\n\n---\nBye", "Note: it rains.\n\nStay in.\n\nBye"),
        ("---\nNote: it rains.\n---\nBye", "Note: it rains.\n\nBye"),
        ("---\nnote: it rains.\n\nStay in.\n---\nBye", "note: it rains.\n\nStay in.\n\nBye"),
        ("---\n# comment\nTitle: No\n\ntags:\n- a\nx: |\n  no\n...\nBye", "Bye"),
        ("+++\ntitle = 'No'\n+++\nBye", "Bye"),
    ],
)
def test_markdown_keeps_prose_that_resembles_markup(read_prose, source, expected):
    assert read_prose("a.md", source) == expected + "\n\n"


SRT = """\
1
00:00:01,000 --> 00:00:02,000
{\\an8}<font color="red">She walked</font>
to the...

2
00:00:02,500 --> 00:00:04,000
...<i>river</i> bank in
1984.

3
00:00:05,000 --> 00:00:06,000
- [door slams] Who's there
- Tom &amp; me
"""
VTT = """\
WEBVTT
Kind: captions

NOTE not dialogue

STYLE
::cue { color: red }

intro
00:01.000 --> 00:02.000 align:start
<v Ann>She walked<00:01.500><c> to the</c>

00:02.000 --> 00:02.010
She walked to the

00:02.010 --> 00:04.000
She walked to the
river bank in 1984.

00:05.000 --> 00:06.000
<v Bob>Who's there
<v Tom>Tom &amp; me
"""


@pytest.mark.parametrize(("name", "source"), [("a.srt", SRT), ("a.vtt", VTT)], ids=["srt", "vtt"])
def test_subtitles_give_dialogue_with_sentences_across_cues(read_prose, reports, name, source):
    expected = "She walked to the river bank in 1984.\n\nWho's there\n\nTom & me\n\n"
    assert read_prose(name, source) == read_prose("unnamed", source) == expected
    assert read_prose("unnamed", source.replace("\n", "\r\n").encode("utf-16")) == expected
    assert reports == []


@pytest.mark.parametrize(
    "source",
    [SRT.replace("500 -->", "500 ->"), SRT.replace("02,500", "09,500"), f"{SRT}\n4\n00:00:0"],
    ids=["arrow", "reversed", "truncated"],
)
def test_an_invalid_timing_does_not_change_the_dialogue(read_prose, source):
    assert read_prose("a.srt", source) == read_prose("a.srt", SRT)


def test_invalid_subtitles_are_refused_or_reported(read_prose, reports):
    with pytest.raises(wsd.CorpusError, match=r"a.vtt: it is not valid WebVTT"):
        read_prose("a.vtt", "A bass.")
    assert read_prose("a.vtt", f"{VTT}\nNo timing.\n") == read_prose("a.vtt", VTT)
    assert len(reports) == 1 and "No timing." in reports[0]


def test_corpora_in_a_directory_are_skipped_and_reported(tmp_path, reports):
    files = {
        "a.csv": "Sentence, Word, Sense\nA bass.,bass,fish\n",
        "b.txt": "word\tdefinition\nbass\ta fish\n",
        "c.txt": "A [bass|fish] swam.\n",
        "d.txt": "Text, context, meaning\nAn essay on [[bass|fish]].\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-16" if name == "b.txt" else "utf-8")
    names = [document.name for document in read_documents(tmp_path, report=reports.append)]
    assert names == [str(tmp_path / "d.txt")]
    assert [line.endswith("a corpus or a glossary, not prose") for line in reports] == [True] * 3
    assert len(list(read_documents(tmp_path, format="text"))) == 4


def test_plain_text_imports_no_parser(run, root, tmp_path):
    (tmp_path / "a.txt").write_text("A café bass.")
    program = (
        "import sys, wsd.documents as d; [list(x.pieces()) for x in d.read_documents(sys.argv[1])];"
        "print({'turbohtml', 'markdown_it', 'webvtt'} & set(sys.modules))"
    )
    assert run(sys.executable, "-c", program, tmp_path, cwd=root).stdout == "set()\n"


def test_the_format_comes_from_the_option_the_name_or_the_start(read_prose):
    page = "<!DOCTYPE html><p>bass"
    assert read_prose("a.txt", page) == read_prose("a.html", page, format="text") == page
    assert (
        read_prose("a", page) == read_prose("a.HTML.gz", gzip.compress(page.encode())) == "bass\n\n"
    )
    assert read_prose("a.xml", PAGE.format("bass")) == "bass\n\n"


def test_a_book_is_read_in_the_order_of_its_spine(read_prose):
    assert (
        read_prose("a.epub", make_zip(BOOK))
        == read_prose("a", make_zip(BOOK))
        == "The start\n\nThe end\n\n"
    )


@pytest.mark.parametrize(
    ("changes", "expected", "problem"),
    [
        ({"z z.xhtml": None}, "The end", "z z.xhtml is missing"),
        ({"book/content.opf": PACKAGE.replace('"z"/>', '"y"/>')}, "The end", "'y' is not in"),
        (
            {"book/content.opf": PACKAGE.replace('id="cover"', 'id="cover" fallback="a"')},
            "The end\n\nThe start",
            None,
        ),
        (
            {"book/content.opf": PACKAGE.replace('id="cover"', 'id="cover" fallback="cover"')},
            "The start\n\nThe end",
            None,
        ),
    ],
    ids=["missing page", "missing item", "fallback", "fallback cycle"],
)
def test_the_rest_of_an_incomplete_book_is_read(read_prose, reports, changes, expected, problem):
    assert read_prose("a.epub", make_zip(BOOK | changes)) == expected + "\n\n"
    assert [problem in line for line in reports] == ([True] if problem else [])


LOCKED = '<encryption><CipherReference URI="book/a.xhtml"/></encryption>'


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"book/a.xhtml": " " * 20_000_001}, "a.xhtml: it has over 20 MB"),
        ({"book/a.xhtml": None, "z z.xhtml": None}, "not a whole EPUB book.*z.xhtml is missing"),
        ({"book/content.opf": "<package"}, "not a whole EPUB book"),
        ({"book/content.opf": "<package/>"}, "lists no pages"),
        ({"META-INF/encryption.xml": LOCKED}, "DRM"),
    ],
)
def test_a_book_that_cannot_be_read_says_why(read_prose, changes, message):
    with pytest.raises(wsd.CorpusError, match=message):
        read_prose("a.epub", make_zip(BOOK | changes))


def test_a_zip_bomb_is_refused(read_prose, monkeypatch):
    monkeypatch.setattr("wsd.corpus.decoding.MAX_UNCOMPRESSED_BYTES", 5_000_000)
    with pytest.raises(wsd.CorpusError, match=r"a.epub unpacks to over 5 MB"):
        read_prose("a.epub", make_zip(BOOK | {"book/a.xhtml": " " * 6_000_000}))


def test_a_page_past_the_limit_is_refused(read_prose):
    for name in ("a.html.gz", "a.md.gz"):
        with pytest.raises(wsd.CorpusError, match="over 20 MB"):
            read_prose(name, gzip.compress(b"a " * 10_000_001, 1))


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.pdf", b"%PDF-1.4\n1 0 obj", "a PDF"),
        ("a.pdf.gz", gzip.compress(b"%PDF-1.4\n1 0 obj"), "a PDF"),
        ("a.txt.xz", lzma.compress(b"bass"), "a compressed file"),
        ("a.docx", make_zip({"word/document.xml": "bass"}), "an office document"),
        ("a.doc", b"{\\rtf1 bass}", "in Rich Text Format"),
        ("a.txt", b"\x89PNG\r\n", "an image"),
    ],
    ids=["pdf", "gzipped pdf", "xz", "docx", "rtf", "png"],
)
def test_what_is_not_prose_is_refused_before_any_output(run, tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "first").write_text("A bass.")
    for source, display_name in ((f"first {name}", name), (f"< {name}", "standard input")):
        result = run("sh", "-c", f"wsd annotate {source}", cwd=tmp_path)
        assert (result.returncode, result.stdout) == (2, "")
        assert result.stderr.startswith(f"wsd: {display_name}: it is {kind}")


@pytest.mark.parametrize(
    ("format", "content"),
    [("html", b"<h1>The start</h1>The end"), ("markdown", b"# The start\nThe end"), ("epub", None)],
)
def test_offsets_count_the_prose_of_standard_input(run, tmp_path, format, content):
    (tmp_path / "a").write_bytes(content or make_zip(BOOK))
    command = f"cat a | wsd annotate --input-format {format}"
    text = run("sh", "-c", f"{command} --format text", cwd=tmp_path).stdout
    rows = map(json.loads, run("sh", "-c", command, cwd=tmp_path).stdout.splitlines())
    found = [(text[row["start"] : row["end"]], row["sentence"]) for row in rows]
    assert (text, found) == ("The start\n\nThe end\n\n", [("start", 0), ("end", 1)])
