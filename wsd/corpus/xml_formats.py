"""Readers of XML corpora: Raganato, UFSAC, Senseval and SemCor."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from html import escape, unescape
from html.entities import html5
from itertools import chain, groupby, islice
from typing import Any, cast
from xml.etree import ElementTree
from xml.parsers import expat

from wsd.corpus.cells import format_value
from wsd.corpus.decoding import open_bytes, read_text_blocks
from wsd.corpus.example import Example, ReaderItem, Text
from wsd.corpus.file import MAX_RECORD_LENGTH, CorpusFile, add_neighbours
from wsd.corpus.labels import find_sense_key, is_content_tag, is_sense_key, parse_sense_key
from wsd.errors import CorpusError
from wsd.files import Location

# Streaming XML, one sentence or instance at a time, with line numbers

_MAX_DEPTH = 100
_TAG_MARK = "\0"  # stands for a tag among the pieces of text. XML itself cannot hold it.
_ENTITY_MESSAGE = "XML that defines its own entities is refused as unsafe; write their text out"
# Characters that are parsed at once, so that elements are freed before the garbage collector scans
# them. A long unit gets longer pieces, since expat reads an unfinished tag again with each.
_FEED_SIZE = 1 << 12
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*>")
_ENCODING = re.compile(rb"""<\?xml\s[^>]*encoding=["'](?!utf|unicode)([\w.-]+)""", re.IGNORECASE)
_START_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<([A-Za-z][\w.:-]*)", re.DOTALL)
_AMPERSAND = re.compile(r"&(#?\w{1,30};)?")
# The British National Corpus's punctuation, which Senseval inherits and HTML lacks.
_ENTITIES = html5 | {"bquo;": "“", "equo;": "”", "rehy;": "-"}


class _Element:
    """An XML element. Only a whole sentence or instance, a `_Unit`, knows what is inside it.

    start, end: its range among the pieces of its unit's text.
    """

    __slots__ = ("attributes", "end", "line", "start", "tag")

    def __init__(self, tag: str, attributes: dict[str, str], line: int, start: int) -> None:
        self.tag, self.attributes, self.line = tag, attributes, line
        self.start = self.end = start


@dataclass
class _Unit:
    """A sentence or an instance, as flat lists, which are much quicker to search than a tree.

    pieces: its text, with _TAG_MARK for every tag.
    """

    root: _Element
    ancestors: list[_Element]
    elements: list[_Element] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    def find_elements(self, *tags: str) -> list[_Element]:
        """Return the elements inside with these tags, in order."""
        return [element for element in self.elements if element.tag in tags]

    def get_text(self, element: _Element) -> str:
        """Return all the text inside an element, with single spaces."""
        return " ".join(
            self.get_marked_text(element.start, element.end).replace(_TAG_MARK, "").split()
        )

    def get_marked_text(self, start: int, end: int) -> str:
        """Return a range of the pieces as one string, with the marks left in."""
        return "".join(self.pieces[start:end])

    def find_ancestor(self, tag: str) -> _Element | None:
        return next((element for element in self.ancestors[::-1] if element.tag == tag), None)


def iter_start_tags(text: str) -> Iterator[re.Match[str]]:
    """Yield the opening tags in the first part of a document. Group 1 is the name."""
    return (tag for tag in _START_TAG.finditer(text) if tag[1])


def get_declared_encoding(file: CorpusFile) -> str | None:
    """Return the encoding that was asked for, or else the legacy one that the file declares."""
    if file.encoding:
        return file.encoding
    with open_bytes(file.path) as data:
        declared = _ENCODING.match(data.read(200))
    return declared[1].decode() if declared else None


def _iter_units(file: CorpusFile, tag: str, *, inner: tuple[str, ...] = ()) -> Iterator[_Unit]:
    """Yield each element with this tag, whole.

    The `inner` tags belong inside it. Anywhere else they would be lost, so they are an error.
    """
    builder = _UnitBuilder(file, tag, inner)
    buffered_length = 0
    try:
        for block in _iter_xml_blocks(file):
            while piece := block[: _FEED_SIZE + buffered_length]:
                block = block[len(piece) :]
                builder.parser.Parse(piece, False)
                buffered_length = 0 if builder.finished else buffered_length + len(piece)
                if buffered_length > MAX_RECORD_LENGTH:
                    raise file.make_length_error(builder.parser.CurrentLineNumber, f"<{tag}>")
                yield from builder.take_units()
        builder.parser.Parse("", True)
    except expat.ExpatError as error:
        problem = f"{expat.ErrorString(error.code)} at column {error.offset + 1}"
        raise file.make_error(
            error.lineno, f"broken XML ({problem}); close every tag, and write & as &amp;"
        ) from None
    yield from builder.take_units()


def _iter_xml_blocks(file: CorpusFile) -> Iterator[str]:
    """Yield the file's text as well-formed XML without a declaration."""
    blocks = read_text_blocks(file.path, get_declared_encoding(file))
    first = next(blocks, "")
    # The text is decoded already, and expat would refuse a blank line above the declaration.
    if declaration := _DECLARATION.match(first):
        first = "\n" * declaration[0].count("\n") + first[declaration.end() :]
    root = next(iter_start_tags(first), None)
    if not root or root[1] != "lexelt":
        yield from chain([first], blocks)
        return
    # Senseval-3 is not quite XML: it has no root, and its ampersands are bare or HTML's.
    yield first[: root.start()] + "<corpus>"
    remainder = ""
    for block in chain([first[root.start() :]], blocks, [" "]):
        block = remainder + block
        partial_entity = re.search(r"&#?\w*\Z", block[-32:])
        remainder = partial_entity[0] if partial_entity else ""
        yield _AMPERSAND.sub(lambda m: escape(unescape(m[0])), block.removesuffix(remainder))
    yield "</corpus>"


class _UnitBuilder:
    """Expat's handlers. An external DTD is never read.

    lxml is not used because its line numbers are inexact past line 65,535.
    """

    def __init__(self, file: CorpusFile, tag: str, inner: tuple[str, ...]) -> None:
        self.file, self.tag, self.inner = file, tag, inner
        self.stack: list[_Element] = []
        self.unit: _Unit | None = None
        self.finished: list[_Unit] = []
        self.pieces: list[str] = []  # of the unit that is being read
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = self.parser.specified_attributes = True
        self.parser.StartElementHandler = self._start_element
        self.parser.EndElementHandler = self._end_element
        self.parser.CharacterDataHandler = self.pieces.append
        self.parser.EntityDeclHandler = self._reject_entity_declaration
        self.parser.SkippedEntityHandler = self._substitute_entity

    def take_units(self) -> list[_Unit]:
        finished, self.finished = self.finished, []
        return finished

    def _start_element(self, tag: str, attributes: dict[str, str]) -> None:
        line = self.parser.CurrentLineNumber
        if len(self.stack) >= _MAX_DEPTH:
            raise self.file.make_error(
                line, f"elements are nested over {_MAX_DEPTH} deep; close them"
            )
        if not self.unit:
            self.pieces.clear()
        element = _Element(tag, attributes, line, len(self.pieces))
        self.pieces.append(_TAG_MARK)
        if self.unit:
            self.unit.elements.append(element)
        elif tag == self.tag:
            self.unit = _Unit(element, self.stack.copy())
        elif tag in self.inner:
            raise self.file.make_error(
                line, f"<{tag}> is outside any <{self.tag}>; move it into one"
            )
        self.stack.append(element)

    def _end_element(self, tag: str) -> None:
        element = self.stack.pop()
        self.pieces.append(_TAG_MARK)
        element.end = len(self.pieces)
        if self.unit and element is self.unit.root:
            self.unit.pieces = self.pieces.copy()
            self.finished.append(self.unit)
            self.unit = None

    def _substitute_entity(self, name: str, *_: object) -> None:
        """Substitute the HTML meaning of an entity from an unread DTD, or else a space."""
        if f"{name};" not in _ENTITIES:
            self.file.report_ignored(f"the entity &{name}; is undefined, and is read as a space")
        self.pieces.append(_ENTITIES.get(f"{name};", " "))

    def _reject_entity_declaration(self, *_: object) -> None:
        raise self.file.make_error(self.parser.CurrentLineNumber, _ENTITY_MESSAGE)


# Key files, which hold the answers for Raganato and Senseval XML

_WEIGHT = re.compile(r"(?<=.)/\d*\.?\d+$")  # as in call_for%2:32:03::/0.6


class _KeyFile:
    """The senses of each instance, read in step with the XML so that neither is held in memory.

    A line is an instance's id and then its senses; `id_column` fields come before the id.
    """

    def __init__(self, xml: CorpusFile, *names: str, id_column: int = 0) -> None:
        """Use the key file that was asked for, or else one of these names beside the XML."""
        given = xml.keys and CorpusFile(xml.keys, xml.keys.name, xml.encoding)
        self.file = given or xml.find_sibling(*names)
        self._xml = xml
        self._default_name = names[0]
        self._entries = _iter_key_entries(self.file, id_column) if self.file else iter(())
        self._lookahead: dict[str, tuple[int, tuple[str, ...]]] = {}

    def take_senses(self, instance: str) -> tuple[str, ...]:
        """Return the senses of an instance, or none."""
        while instance not in self._lookahead and self._read_entry():
            pass
        return self._lookahead.pop(instance, (0, ()))[1]

    def make_missing_error(self, instance: str, line: int) -> CorpusError:
        """Return the error for an instance with no answer, or raise it if none can have one."""
        if self.file is None:
            raise self._xml.make_error(
                line,
                f"instance {format_value(instance)} has no answer, and there is no "
                f"{self._default_name}; name the key file with keys= (--keys)",
            )
        return self._xml.make_error(
            line,
            f"instance {format_value(instance)} has no sense in {self.file.name}; "
            "add a line for it",
        )

    def iter_unused_errors(self) -> Iterator[CorpusError]:
        """Yield an error for each answer that no instance took."""
        while self._read_entry():
            pass
        for instance, (line, _) in self._lookahead.items():
            assert self.file
            yield self.file.make_error(
                line,
                f"{format_value(instance)} is answered twice or is not in {self._xml.name}; "
                "remove the line",
            )

    def _read_entry(self) -> bool:
        if entry := next(self._entries, None):
            instance, line, senses = entry
            line, earlier = self._lookahead.get(instance, (line, ()))
            self._lookahead[instance] = line, tuple(dict.fromkeys(earlier + senses))
        return entry is not None


def _iter_key_entries(
    file: CorpusFile, id_column: int
) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    """Yield each id with its line and its senses, which may run over neighbouring lines."""
    split = ((number, line.partition("!!")[0].split()) for number, line in file.iter_lines())
    nonblank = ((number, fields[id_column:] or fields) for number, fields in split if fields)
    for instance, group in groupby(nonblank, key=lambda entry: entry[1][0]):
        lines = list(group)
        senses = (_WEIGHT.sub("", sense) for _, fields in lines for sense in fields[1:])
        yield instance, lines[0][0], tuple(senses)


# All-words corpora: Raganato and UFSAC

_Tokenized = tuple[tuple[str, ...], list[tuple[int, _Element]]]  # tokens, and targets by position

_EMPTY_TARGET_MESSAGE = "the target has no text; write the word in"


def read_raganato(file: CorpusFile) -> Iterator[ReaderItem]:
    """Yield each <instance>, with its senses from the key file."""
    stem = file.base_name.removesuffix(".xml").removesuffix(".data")
    keys = _KeyFile(file, f"{stem}.gold.key.txt", f"{stem}.key.txt", f"{stem}.key")

    def tokenize_sentence(sentence: _Unit) -> _Tokenized:
        words = sentence.find_elements("wf", "instance")
        targets = [(index, word) for index, word in enumerate(words) if word.tag == "instance"]
        return tuple(map(sentence.get_text, words)), targets

    for word, text, example in _iter_targets(file, "text", ("wf", "instance"), tokenize_sentence):
        name = word.attributes.get("id", "")
        senses = keys.take_senses(name)
        if file.labelled and not senses:
            yield keys.make_missing_error(name, word.line)
        else:
            pos = word.attributes.get("pos") or None
            yield (
                example(senses, pos=pos)
                if text
                else file.make_error(word.line, _EMPTY_TARGET_MESSAGE)
            )
    yield from keys.iter_unused_errors()


def read_ufsac(file: CorpusFile) -> Iterator[ReaderItem]:
    """Yield each <word> that has a WordNet 3.0 key."""

    def tokenize_sentence(sentence: _Unit) -> _Tokenized:
        words = sentence.find_elements("word")
        forms = [word.attributes.get("surface_form", "") for word in words]
        targets = [
            (index, word) for index, word in enumerate(words) if "wn30_key" in word.attributes
        ]
        return tuple([form.replace("_", " ").strip() for form in forms]), targets

    for word, text, example in _iter_targets(file, "document", ("word",), tokenize_sentence):
        if not (keys := tuple(word.attributes["wn30_key"].replace(";", " ").split())):
            continue
        # Most of UFSAC's tags come from a tagger, which calls some labelled words prepositions.
        tag = word.attributes.get("pos", "")
        pos = tag if is_content_tag(tag) else None
        yield example(keys, pos=pos) if text else file.make_error(word.line, _EMPTY_TARGET_MESSAGE)


def _iter_targets(
    file: CorpusFile,
    document_tag: str,
    word_tags: tuple[str, ...],
    tokenize_sentence: Callable[[_Unit], _Tokenized],
) -> Iterator[tuple[_Element, str, Callable[..., Example]]]:
    """Yield each target's element, its text, and its Example, without the senses and the tag."""
    sentences = _iter_units(file, "sentence", inner=word_tags)
    for document, group in groupby(sentences, key=lambda s: s.find_ancestor(document_tag)):
        name = document and (document.attributes.get("id") or file.format_source(document.line))
        for tokens, targets, before, after in add_neighbours(map(tokenize_sentence, group)):
            for index, word in targets:
                example = partial(
                    Example,
                    tokens,
                    tokens[index],
                    span=(index, index + 1),
                    lemma=word.attributes.get("lemma") or None,
                    before=before,
                    after=after,
                    document=name,
                    id=word.attributes.get("id"),
                    source=file.format_source(word.line),
                )
                yield word, tokens[index], example


# Senseval lexical sample: each <instance> is a <context> with one <head>

_NON_SENSE_ANSWERS = ("P", "U")  # the answers for a proper name, and for a use that no sense fits
# A tag here separates two words, as in <head>art</head>focuses.
_BETWEEN_LETTERS = re.compile(rf"{_TAG_MARK}(?<=\w{_TAG_MARK}){_TAG_MARK}*(?=\w)")


def read_senseval(file: CorpusFile) -> Iterator[ReaderItem]:
    """Yield each instance, with its answers from the XML or from a key file."""
    instances = _iter_units(file, "instance", inner=("context",))
    first = list(islice(instances, 1))
    keys = _open_senseval_keys(
        file, is_required=file.labelled and not any(map(_get_answers, first))
    )
    for instance in chain(first, instances):
        name = instance.root.attributes.get("id", "")
        answers = keys.take_senses(name) or _get_answers(instance)
        contexts = instance.find_elements("context")
        head = next(filter(instance.get_text, instance.find_elements("head")), None)
        if not (contexts and head and contexts[0].start <= head.start < contexts[0].end):
            yield file.make_error(
                instance.root.line,
                f"instance {format_value(name)} has no target; put <head> around it",
            )
        elif file.labelled and not answers:
            yield keys.make_missing_error(name, instance.root.line)
        else:
            lexelt = instance.find_ancestor("lexelt")
            item = lexelt.attributes.get("item", "") if lexelt else ""
            senses, lemma, pos = _parse_answers(answers, item)
            if senses or not file.labelled:
                sentence, span = _extract_context(instance, contexts[0], head)
                yield Example(
                    sentence,
                    instance.get_text(head),
                    senses,
                    span=span,
                    lemma=lemma,
                    pos=pos,
                    id=name or None,
                    source=file.format_source(instance.root.line),
                )
            else:
                file.report_ignored("instances that are answered only with P or U have no sense")
    yield from keys.iter_unused_errors()


def _get_answers(instance: _Unit) -> tuple[str, ...]:
    answers = (
        answer.attributes.get("senseid", "").strip() for answer in instance.find_elements("answer")
    )
    return tuple(dict.fromkeys(filter(None, answers)))


def _open_senseval_keys(file: CorpusFile, is_required: bool) -> _KeyFile:
    """Open the key file named after the XML or, if `is_required`, the directory's only one."""
    names = [f"{file.base_name}.key", f"{file.base_name.rpartition('.')[0]}.key"]
    if is_required:
        siblings = cast(Location, file.path.parent).iterdir()
        found = [path.name for path in siblings if re.fullmatch(r"[^.].*\.key(\.gz)?", path.name)]
        names += found if len(found) == 1 else []
    return _KeyFile(file, *names, id_column=1)


def convert_senseval_instance(instance: Any, source: str) -> Example:
    """Convert one of NLTK's SensevalInstance objects, whose tokens may be (word, tag) pairs."""
    tokens = tuple(token if isinstance(token, str) else token[0] for token in instance.context)
    senses, lemma, pos = _parse_answers(instance.senses, instance.word)
    index = instance.position
    return Example(
        tokens, tokens[index], senses, span=(index, index + 1), lemma=lemma, pos=pos, source=source
    )


def _parse_answers(
    answers: Iterable[str], item: str
) -> tuple[tuple[str, ...], str | None, str | None]:
    """Return an instance's senses, lemma and part of speech. `item` is like "hard-a" or "call.v".

    A WordNet key names its own lemma, which may be a multiword such as call_for. An example has
    one lemma, so where the keys differ in it, those of the first are kept.
    """
    senses = tuple(answer for answer in answers if answer not in _NON_SENSE_ANSWERS)
    if senses and all(map(is_sense_key, senses)):
        senses = tuple(key.replace("-s_", "'s_") for key in senses)  # Senseval-2 has no apostrophes
        lemma, pos = parse_sense_key(senses[0])
        return tuple(key for key in senses if key.startswith(f"{lemma}%")), lemma, pos
    if parts := re.fullmatch(r"(.+)[-.]([nvar])", item):
        return senses, parts[1], parts[2]
    return senses, item or None, None


def _extract_context(
    instance: _Unit, context: _Element, head: _Element
) -> tuple[Text, tuple[int, int]]:
    """Return the text and the head's span: tokens where <wf> marks them, and a string otherwise."""
    word = instance.get_text(head)
    sides = (
        instance.get_marked_text(context.start, head.start),
        instance.get_marked_text(head.end, context.end),
    )
    if instance.find_elements("wf"):
        left, right = (side.replace(_TAG_MARK, " ").split() for side in sides)
        return (*left, word, *right), (len(left), len(left) + 1)
    through_word = _remove_marks(sides[0] + _TAG_MARK + word)
    end = len(through_word)
    return _remove_marks(through_word + _TAG_MARK + sides[1]), (end - len(word), end)


def _remove_marks(marked: str) -> str:
    """Return text with single spaces and no marks."""
    return " ".join(_BETWEEN_LETTERS.sub(" ", marked).replace(_TAG_MARK, "").split())


# SemCor, as NLTK distributes it

SenseKeyFinder = Callable[[str], str | None]  # as `labels.find_sense_key`


def list_semcor_files(directory: Location) -> list[Location]:
    """Return the documents of a SemCor directory, sorted."""
    parts = [part / "tagfiles" for part in directory.iterdir() if (part / "tagfiles").exists()]
    return sorted((file for part in parts for file in part.iterdir()), key=str)


def iter_semcor_sentences(
    file: CorpusFile,
) -> Iterator[tuple[tuple[str, ...], ElementTree.Element]]:
    """Yield each sentence as plain tokens and as XML, with an element for each token.

    SemCor has a short file for each document, and parsing one whole is several times faster.
    """
    text = file.read_text("document")
    if "<!ENTITY" in text:
        raise CorpusError(f"{file.name}: {_ENTITY_MESSAGE}")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise CorpusError(
            f"{file.name}: broken XML ({error}); `wsd download semcor` fetches a good copy"
        ) from None
    for sentence in root.iter("s"):
        yield tuple([_normalize_token(element.text) for element in sentence]), sentence


@lru_cache(1 << 16)  # which also makes equal tokens share one string
def _normalize_token(text: str | None) -> str:
    return "--" if text == "-" else (text or "").replace("_", " ")


def get_semcor_keys(
    token: ElementTree.Element, find_key: SenseKeyFinder = find_sense_key
) -> tuple[str, ...]:
    """Return the sense keys of a token that are in WordNet 3.0.

    A name has none, since SemCor labels them all as senses of "person", "group" or "location".
    """
    if not (suffixes := token.get("lexsn")) or token.get("pn"):
        return ()
    return _resolve_keys(token.get("lemma", ""), suffixes, find_key)


@lru_cache(1 << 16)
def _resolve_keys(lemma: str, suffixes: str, find_key: SenseKeyFinder) -> tuple[str, ...]:
    return tuple(filter(None, (find_key(f"{lemma}%{suffix}") for suffix in suffixes.split(";"))))


def read_semcor(file: CorpusFile, find_key: SenseKeyFinder = find_sense_key) -> Iterator[Example]:
    """Yield an example for each labelled token."""
    document = file.base_name.partition(".")[0]
    sentences = add_neighbours(iter_semcor_sentences(file))
    for number, (tokens, elements, before, after) in enumerate(sentences, 1):
        source, id_prefix = f"{file.name}, sentence {number}", f"{document}.s{number}.t"
        for index, element in enumerate(elements):
            if keys := get_semcor_keys(element, find_key):
                lemma, pos = parse_sense_key(keys[0])
                yield Example(
                    tokens,
                    tokens[index],
                    keys,
                    span=(index, index + 1),
                    lemma=lemma,
                    pos=pos,
                    before=before,
                    after=after,
                    document=document,
                    id=f"{id_prefix}{index}",
                    source=source,
                )
