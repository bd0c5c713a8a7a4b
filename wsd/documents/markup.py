"""Prose extraction from HTML, XHTML and Markdown."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import turbohtml
from turbohtml import CData, Element, Node, Text

from wsd.corpus.decoding import decode_bytes

if TYPE_CHECKING:
    from markdown_it.rules_block import StateBlock

CODE_PLACEHOLDER = "[…]"  # replaces inline code, so that the words around it are not adjacent
_PARAGRAPH_BREAK = "\n\n"  # ends a sentence


def _parse_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_BLOCK_TAGS = _parse_names("""
    address article aside blockquote button caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p
    pre search section select summary table td textarea th tr ul
""")
_NON_PROSE_TAGS = _parse_names("""
    audio canvas datalist iframe nav noembed noframes noscript object rp rt script select style svg
    template textarea title video
""")
_CODE_TAGS = _parse_names("code kbd math samp tt var")
_VOID_TAGS = _parse_names("area base br col embed hr img input link meta param source track wbr")
_OPTIONAL_END_TAGS = _parse_names(
    "body caption colgroup dd dt head html li optgroup option p rp rt tbody td tfoot th thead tr"
)
# Elements that would remove the rest of the document from the prose if they were left open.
_CONSUMING_TAGS = (
    _NON_PROSE_TAGS | _CODE_TAGS | {"plaintext", "pre", "sup", "xmp"}
) - _OPTIONAL_END_TAGS
_RAW_TEXT_TAGS = _parse_names("iframe noembed noframes plaintext textarea title xmp")
# The parser flattens the tree below a depth of 512, which would expose the text of scripts.
_MAX_UNCLOSED_TAGS = 200

_MARKER_TYPES = _parse_names("noteref pagebreak backlink doc-noteref doc-pagebreak doc-backlink")
_MAX_MARKER_LENGTH = 20  # characters; a longer element wraps prose
_HIDING_STYLE = re.compile(r"(?<![\w-])display\s*:\s*none", re.IGNORECASE)
_PROSE_TOKEN = re.compile(r"""[("'“‘_*]*+\w++([-'’—.,]++\w++)*+[)"'”’_*.,;:!?…—]*""")
_CODE_SYNTAX = re.compile(r"[{}#\\|$]|(?<!=)=(?!=)|\w\(|\);|[^\W_]_+[^\W_]|[a-z][A-Z]")
_SENTENCE_END = re.compile(r"[^\W\d_][.?!][\"'”’]?(\s|$)")
# The thresholds for prose in <pre>, chosen on the HTML manuals of Debian packages.
_MIN_WORD_SHARE = 0.8
_MAX_CODE_SHARE = 0.03
_MIN_UNPUNCTUATED_TOKENS = 12

_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[a-z][^\s/<>]*+)[^<>]*+>", re.IGNORECASE)
_TAG_OR_RAW_TEXT = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(script|style)\b(?![^<>]*/>).*?(?:</\1|\Z)|{_TAG.pattern}",
    re.IGNORECASE | re.DOTALL,
)
_NOTE_NUMBER = re.compile(r"[\d*†‡\[\]]*")
_CDATA_SECTION = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_WHITESPACE = re.compile(r"[ \t\n\r\f]+")

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?P<yaml>.*?\n)(?:---|\.\.\.)[ \t]*$|\+\+\+[ \t]*\n.*?\n\+\+\+[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_YAML_LINE = re.compile(r"""$|[\s#\]}]|-(\s|$)|([\w.:/-]+( [\w-]+)?|"[^"]*"|'[^']*') ?:(\s|$)""")
_METADATA_KEY = re.compile(
    r"^([a-z_][\w.-]*|(?i:title|authors?|date|tags|layout|description|categor(y|ies)|status)) ?:",
    re.MULTILINE,
)
_FOOTNOTE_MARK = re.compile(r"^\[\^[\w-]+\]:|\[\^[\w-]+\]", re.MULTILINE)
# CommonMark's HTML blocks that continue until a terminator, and not just to a blank line.
_HTML_BLOCK_TERMINATORS = {
    **{f"<{tag}": f"</{tag}>" for tag in ("pre", "script", "style", "textarea")},
    "<!--": "-->",
    "<?": "?>",
    "<![cdata[": "]]>",
}


def decode_page(content: bytes, name: str, encoding: str | None) -> str:
    """Decode a page with `encoding`, else its BOM, UTF-8, its declaration or a detected encoding.

    Valid UTF-8 outranks the declaration, since editors convert pages without updating it.
    """
    has_bom = content.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"))
    if not encoding and not has_bom and not _is_utf8(content):
        page = turbohtml.parse(content, positions=False)
        is_default = page.encoding == "windows-1252" and page.encoding_confidence != "certain"
        if not is_default and page.encoding not in ("UTF-8", "replacement"):
            from turbohtml import detect  # noqa: F401  # registers the Encoding Standard's codecs

            return content.decode(f"whatwg-{page.encoding}")
    return decode_bytes(content, encoding, name)


def _is_utf8(content: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        return "\x1b$" not in content.decode()  # the escape sequence starts ISO-2022-JP
    return False


def extract_html(source: str) -> str:
    """Return the prose of an HTML page, with a blank line after each block."""
    if not re.search("<table", source, re.IGNORECASE):
        # The parser ignores cell tags outside a table, which would join the words of a fragment.
        source = re.sub(r"<t[dhr]\b", "<hr", source, flags=re.IGNORECASE)
    return _extract_prose(turbohtml.parse(_repair_tags(source), positions=False, scripting=True))


def extract_xhtml(source: str) -> str:
    """Return the prose of an XHTML page. One that is not well-formed XML is parsed as HTML."""
    try:
        return _extract_prose(turbohtml.parse_xml(source))
    except turbohtml.HTMLParseError:
        return extract_html(_CDATA_SECTION.sub(lambda match: html.escape(match[1]), source))


def extract_markdown(source: str) -> str:
    """Return the prose of CommonMark with tables, without any front matter."""
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import html_block

    source = _FOOTNOTE_MARK.sub("", _strip_front_matter(source))

    @cache
    def find_last(text: str, terminator: str) -> int:
        matches = re.finditer(re.escape(terminator), text, re.IGNORECASE)
        return max((match.start() for match in matches), default=-1)

    def parse_html_block(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
        """Apply CommonMark's rule, unless the block would run unterminated to the end."""
        start = state.bMarks[line] + state.tShift[line]
        prefix = state.src[start : start + 10].lower()
        for opener, terminator in _HTML_BLOCK_TERMINATORS.items():
            if prefix.startswith(opener) and find_last(state.src, terminator) < start:
                return False
        return html_block(state, line, end_line, silent)

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    interruptible = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", parse_html_block, {"alt": interruptible})
    tokens = parser.parse(source)
    # A tag such as <title> that its own paragraph does not close is a mention, like inline code.
    for token in tokens:
        tags = [child for child in token.children or () if child.type == "html_inline"]
        matches = {match: tag for tag in tags if (match := _TAG.match(tag.content))}
        for match in _find_unclosed_tags(iter(matches)):
            if _get_tag_name(match) in _CONSUMING_TAGS - {"sup"}:
                matches[match].content = CODE_PLACEHOLDER
        if token.type == "html_block":
            token.content = _repair_tags(token.content, _RAW_TEXT_TAGS)
    page = parser.renderer.render(tokens, parser.options, {})
    # Inside another HTML block these may span blank lines, so only the whole page shows a mention.
    for opener in ("<script", "<style", "<!--"):
        index = find_last(page, _HTML_BLOCK_TERMINATORS[opener]) + 1
        page = page[:index] + re.sub(f"(?i)<(?={opener[1:]})", "&lt;", page[index:])
    return extract_html(page)


def _strip_front_matter(source: str) -> str:
    """Remove TOML or YAML metadata. Prose between two `---` rules is not metadata."""
    if not (match := _FRONT_MATTER.match(source)):
        return source
    if yaml := match["yaml"]:
        is_mapping = all(map(_YAML_LINE.match, yaml.splitlines()))
        if not (is_mapping and _METADATA_KEY.search(yaml)):
            return source
    return source[match.end() :]


def _get_tag_name(tag: re.Match[str]) -> str:
    return tag["name"].lower().rpartition(":")[2]


def _find_unclosed_tags(tags: Iterator[re.Match[str]]) -> list[re.Match[str]]:
    """Return the start tags that require an end tag and have none, self-closing ones included."""
    open_tags: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    self_closing = []
    for tag in tags:
        if not tag["name"] or (name := _get_tag_name(tag)) in _VOID_TAGS:
            continue
        if tag["slash"]:
            del open_tags[name][-1:]
        elif tag[0].endswith("/>"):
            self_closing.append(tag)
        elif name not in _OPTIONAL_END_TAGS:
            open_tags[name].append(tag)
    return self_closing + [tag for stack in open_tags.values() for tag in stack]


def _repair_tags(source: str, names: frozenset[str] | None = None) -> str:
    """Close self-closing tags, and remove the unclosed tags that would consume later prose.

    names: repair only these elements.
    """
    unclosed = _find_unclosed_tags(_TAG_OR_RAW_TEXT.finditer(source))
    if names:
        unclosed = [tag for tag in unclosed if _get_tag_name(tag) in names]
    is_too_deep = sum(not tag[0].endswith("/>") for tag in unclosed) > _MAX_UNCLOSED_TAGS
    parts, position = [], 0
    for tag in sorted(unclosed, key=re.Match.start):
        name, end = _get_tag_name(tag), tag.end()
        if tag[0].endswith("/>"):
            replacement = f"{tag[0][:-2]}></{tag['name']}>"
        elif is_too_deep or name in _CONSUMING_TAGS:
            replacement = "<hr>" if name in _BLOCK_TAGS else ""
            if name == "sup" and (number := _NOTE_NUMBER.match(source, end)):
                end = number.end()
        else:
            continue
        parts += [source[position : tag.start()], replacement]
        position = end
    return "".join([*parts, source[position:]])


def _extract_prose(root: Node) -> str:
    for include_all_pre in (False, True):
        text = re.sub(" {2,}", " ", "".join(_iter_text(root, include_all_pre))).replace("\xad", "")
        text = re.sub(r" ?\n[\n ]*", lambda match: _PARAGRAPH_BREAK[: match[0].count("\n")], text)
        if text := text.strip():
            return text + _PARAGRAPH_BREAK
    return ""


def _iter_text(root: Node, include_all_pre: bool) -> Iterator[str]:
    """Yield text and line breaks in document order.

    include_all_pre: read a `<pre>` with no `<code>` in it even if it does not look like prose.
    """
    stack: list[tuple[Node | None, bool]] = [(child, False) for child in reversed(root.children)]
    previous_text = ""
    while stack:
        node, in_pre = stack.pop()
        if node is None:  # the end of a block
            yield _PARAGRAPH_BREAK
        elif isinstance(node, Text | CData):
            previous_text = node.data
            yield re.sub(r"[\t\f]", " ", node.data) if in_pre else _WHITESPACE.sub(" ", node.data)
        elif isinstance(node, Element):
            name = node.tag.rpartition(":")[2].lower()
            if name in _BLOCK_TAGS:
                previous_text = ""
                yield _PARAGRAPH_BREAK
                stack.append((None, False))
            if name == "br":
                yield "\n"
            elif name in _NON_PROSE_TAGS or (name not in ("html", "body") and _is_hidden(node)):
                continue
            elif name in _CODE_TAGS:
                yield CODE_PLACEHOLDER
            elif name in ("a", "sup") and _is_note_mark(node, name, previous_text):
                continue
            elif name != "pre" or _is_preformatted_prose(node, include_all_pre):
                stack += [(child, in_pre or name == "pre") for child in reversed(node.children)]


def _is_hidden(element: Element) -> bool:
    """Return whether an element is not rendered, or is a note reference or a page number."""
    for attribute in element.attrs:
        if attribute == "hidden" and element.attr(attribute) != "until-found":
            return True
        if attribute == "style" and _HIDING_STYLE.search(element.attr(attribute) or ""):
            return True
        if attribute in ("role", "class") or attribute.endswith(":type"):
            values = (element.attr(attribute) or "").split()
            is_marker = "pagenum" in values or not _MARKER_TYPES.isdisjoint(values)
            if is_marker and len(element.text.strip()) <= _MAX_MARKER_LENGTH:
                return True
    return False


def _is_note_mark(element: Element, name: str, previous_text: str) -> bool:
    """Distinguish "bass²" and "bassᵃ" from the end of a word, as in "1st", and from small print."""
    text = element.text.strip()
    if name == "a":  # a link within the book, with a number that touches the previous word
        is_attached = bool(previous_text[-1:].strip()) and previous_text[-1] not in "([#§"
        is_number = bool(text and _NOTE_NUMBER.fullmatch(text))
        return is_attached and is_number and "#" in (element.attr("href") or "")
    if " " in text and text[0].isalpha() and len(text) > 10:
        return False
    if not text.isalpha() or text in ("TM", "SM") or element.find("a") is not None:
        return True
    return len(text) == 1 and previous_text[-1:].islower()


def _is_preformatted_prose(pre: Element, include_all_pre: bool) -> bool:
    """Return whether a `<pre>` holds prose, such as a poem or an email, and not code."""
    if pre.find("code") is not None:
        return False
    text = pre.text
    tokens = text.split()
    word_count = sum(bool(_PROSE_TOKEN.fullmatch(token)) for token in tokens)
    is_prose = (
        word_count >= _MIN_WORD_SHARE * len(tokens)
        and len(_CODE_SYNTAX.findall(text)) <= _MAX_CODE_SHARE * len(tokens)
        and (_SENTENCE_END.search(text) is not None or len(tokens) >= _MIN_UNPUNCTUATED_TOKENS)
    )
    return include_all_pre or is_prose
