"""Readers of line-based formats: CoNLL-U, inline tags and CoarseWSD-20."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice, zip_longest
from typing import NamedTuple
from urllib.parse import unquote

from wsd.corpus.cells import format_value, parse_index, parse_senses, parse_word
from wsd.corpus.example import Example, ReaderItem
from wsd.corpus.file import CorpusFile, add_neighbours
from wsd.corpus.labels import is_content_tag, reconcile_lemma_and_pos
from wsd.errors import CorpusError

# CoNLL-U

# Any comments, and then a word's ten columns.
CONLLU_START = re.compile(r"(?:#.*\n|[ \t]*\n)*+\d+(?:-\d+)?(?:\t[^\t\n]+){9}$", re.MULTILINE)
_CONLLU_COMMENT = re.compile(r"#\s*(newdoc|sent_id)\b(?:[^=]*=(.*))?")
_CONLLU_COLUMN_COUNT = 10


class _Word(NamedTuple):
    line_number: int
    form: str
    lemma: str
    tags: list[str]  # the universal one, and the language's own
    misc: str


@dataclass
class _Sentence:
    document: str | None
    id: str | None = None
    words: list[_Word] = field(default_factory=list)
    error: CorpusError | None = None


def read_conllu(file: CorpusFile) -> Iterator[ReaderItem]:
    """Yield an example for each word that has a sense, with its lemma and its tag.

    The label is `Sense=` under MISC, percent-encoded. `SenseTokens=` is a multiword's length.
    """
    for _, sentences in groupby(_iter_sentences(file), key=lambda sentence: sentence.document):
        tokenized = ((tuple([word.form for word in s.words]), s) for s in sentences)
        for tokens, sentence, before, after in add_neighbours(tokenized):
            if sentence.error:
                yield sentence.error
                continue
            for index, word in enumerate(sentence.words):
                try:
                    if "Sense=" in word.misc and (
                        example := _make_conllu_example(tokens, sentence, index)
                    ):
                        example.before, example.after = before, after
                        example.source = file.format_source(word.line_number)
                        yield example
                except CorpusError as error:
                    yield file.make_error(word.line_number, error)


def _make_conllu_example(
    tokens: tuple[str, ...], sentence: _Sentence, index: int
) -> Example | None:
    word = sentence.words[index]
    attributes = dict(attribute.partition("=")[::2] for attribute in word.misc.split("|"))
    if attributes.get("Sense", "_") == "_":
        return None
    senses = parse_senses(unquote(attributes["Sense"]), labelled=True)
    end = index + parse_index(attributes.get("SenseTokens", "1"), "SenseTokens")
    if not index < end <= len(tokens):
        raise CorpusError(f"SenseTokens must be from 1 to {len(tokens) - index} here; correct it")
    # `wsd annotate` puts a multiword's lemma on its first token, and a treebank has one on each.
    lemma = " ".join(part.lemma for part in sentence.words[index:end] if part.lemma != "_")
    tag = next(filter(is_content_tag, word.tags), None)
    matching_lemma, pos = reconcile_lemma_and_pos(senses, lemma or None, tag)
    return Example(
        tokens,
        " ".join(tokens[index:end]),
        senses,
        span=(index, end),
        lemma=matching_lemma,
        pos=pos,
        document=sentence.document,
        id=sentence.id and f"{sentence.id}.{index + 1}",
    )


def _iter_sentences(file: CorpusFile) -> Iterator[_Sentence]:
    sentence = _Sentence(None)
    for line_number, line in file.iter_lines():
        if line.isspace():
            if sentence.words or sentence.error:
                yield sentence
                sentence = _Sentence(sentence.document)
        elif comment := _CONLLU_COMMENT.match(line):
            value = (comment[2] or "").strip()
            if comment[1] == "newdoc":
                sentence.document = value or file.format_source(line_number)
            else:
                sentence.id = value or None
        elif not line.startswith("#"):
            cells = line.rstrip().split("\t")
            if len(cells) != _CONLLU_COLUMN_COUNT:
                problem = f"{len(cells)} columns; CoNLL-U has ten, with tabs between and _ for none"
                sentence.error = sentence.error or file.make_error(line_number, problem)
            elif cells[0].isdecimal():
                sentence.words.append(_Word(line_number, cells[1], cells[2], cells[3:5], cells[9]))
            elif not re.fullmatch(r"\d+[-.]\d+", cells[0]):  # a multiword token or an empty node
                problem = f"the ID is {format_value(cells[0])}; give a number such as 1, 1-2 or 8.1"
                sentence.error = sentence.error or file.make_error(line_number, problem)
    if sentence.words or sentence.error:
        yield sentence


# Inline tags: He caught a [bass|fish].

INLINE_TAG = re.compile(r"\[([^\[\]|\n]*+)\|([^\[\]|\n]*+)\]")
_BRACKETED = re.compile(r"\[\s*+([^\[\]:/=,\\]++)[^\[\]]*+\]")
# A bar that touches a word or stands inside a bracket; "Home | News" is ordinary text.
_STRAY_BAR = re.compile(r"\w\||\|\w|\[[^\[\]|]*+\||\|[^\[\]|]*+\]")


def read_inline(file: CorpusFile) -> Iterator[ReaderItem]:
    """Yield an example for each tag. Its sentence is the whole line, with the tags taken out."""
    tagged_words = {
        word.strip().casefold()
        for _, line in file.iter_lines()
        for word, _ in INLINE_TAG.findall(line)
    }
    for line_number, line in file.iter_lines():
        try:
            examples = _parse_inline_line(
                line.strip(), file.format_source(line_number), file.labelled
            )
            _check_for_broken_tags(INLINE_TAG.sub(" ", line), tagged_words)
        except CorpusError as error:
            yield file.make_error(line_number, error)
        else:
            yield from examples


def _parse_inline_line(line: str, source: str, labelled: bool) -> list[Example]:
    first, *rest = INLINE_TAG.split(line)
    pieces, length, targets = [first], len(first), []
    for written, label, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        written = written.strip()
        targets.append(
            (parse_word(written), parse_senses(label, labelled), (length, length + len(written)))
        )
        pieces += [written, following]
        length += len(written) + len(following)
    sentence = "".join(pieces)
    return [
        Example(sentence, word, senses, span=span, source=source) for word, senses, span in targets
    ]


def _check_for_broken_tags(rest: str, tagged_words: set[str]) -> None:
    """Raise for a mistyped tag in the rest of a line, where [sic] and [1] are ordinary text."""
    suspects = (
        tag for tag in _BRACKETED.finditer(rest) if tag[1].strip().casefold() in tagged_words
    )
    if match := _STRAY_BAR.search(rest) or next(suspects, None):
        excerpt = rest[max(0, match.start() - 15) : match.end() + 15].strip()
        raise CorpusError(f"a broken tag in {format_value(excerpt)}; write it as [word|sense]")


# CoarseWSD-20: a directory for each word, with files of sentences, class numbers and class names

COARSEWSD_CLASSES = "classes_map.txt"
COARSEWSD_MAPPINGS = "wn_mappings.tsv"  # from classes to WordNet, which the reader does not use
COARSEWSD_DATA_SUFFIX, _GOLD_SUFFIX = ".data.txt", ".gold.txt"
COARSEWSD_TRAIN = "train" + COARSEWSD_DATA_SUFFIX


def read_coarsewsd(file: CorpusFile) -> Iterator[ReaderItem]:
    """Yield the examples of one split of CoarseWSD-20, such as train.data.txt."""
    word = file.word or _infer_word(file)
    gold_name = file.base_name.removesuffix(COARSEWSD_DATA_SUFFIX) + _GOLD_SUFFIX
    gold = file.find_sibling(gold_name)
    if gold is None and file.labelled:
        raise CorpusError(f"{file.name} has no labels; put {gold_name} beside it")
    classes = _read_class_names(file) if gold else {}
    sentences, labels = _iter_nonblank_lines(file), _iter_nonblank_lines(gold) if gold else ()
    for sentence, label in zip_longest(sentences, labels):
        if gold and not (sentence and label):
            raise CorpusError(f"{file.name} and {gold.name} differ in length; make the lines match")
        number, line = sentence
        index, *tokens = line.split()
        if (token_index := _parse_token_index(index, tokens)) is None:
            yield file.make_error(
                number,
                f"{format_value(index)} is not the index of a token; write index, tab, sentence",
            )
        elif gold and label[1] not in classes:
            yield gold.make_error(
                label[0], f"class {format_value(label[1])} is not in {COARSEWSD_CLASSES}; add it"
            )
        else:
            senses = (classes[label[1]],) if gold else ()
            is_same = tokens[token_index].casefold() == word.casefold()
            yield Example(
                tuple(tokens),
                word if is_same else tokens[token_index],
                senses,
                span=(token_index, token_index + 1),
                lemma=None if is_same else word,
                source=file.format_source(number),
            )


def _parse_token_index(index: str, tokens: list[str]) -> int | None:
    is_valid = index.isdecimal() and len(index) < 10 and int(index) < len(tokens)
    return int(index) if is_valid else None


def _infer_word(file: CorpusFile) -> str:
    """Return the word that the first lines index, spelled as in the directory's name if possible.

    The name may say more than the word, as "apple_3" does, or nothing about it.
    """
    counts = Counter[str]()
    for _, line in islice(_iter_nonblank_lines(file), 200):
        index, *tokens = line.split()
        if (token_index := _parse_token_index(index, tokens)) is not None:
            counts[tokens[token_index].lower()] += 1
    directory_name = os.path.basename(os.path.dirname(os.path.abspath(str(file.path))))
    directory_word = re.sub(r"[-_ ]\d+$", "", directory_name)
    if not counts or any(directory_word.lower() + ending in counts for ending in ("", "s", "es")):
        return directory_word
    return counts.most_common(1)[0][0]


def _iter_nonblank_lines(file: CorpusFile) -> Iterator[tuple[int, str]]:
    return ((number, text) for number, line in file.iter_lines() if (text := line.strip()))


def _read_class_names(data: CorpusFile) -> dict[str, str]:
    """Return the name of each class number."""
    file = data.find_sibling(COARSEWSD_CLASSES)
    if file is None:
        raise CorpusError(f"{data.name} has no class names; put {COARSEWSD_CLASSES} beside it")
    try:
        classes = json.loads(file.read_text("list of classes"))
    except json.JSONDecodeError, RecursionError:
        classes = None
    if not isinstance(classes, dict):
        raise CorpusError(f'{file.name} is not a JSON object such as {{"0": "fish", "1": "music"}}')
    return {number: str(name) for number, name in classes.items()}
