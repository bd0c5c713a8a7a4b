"""The `Doc`: one or more texts as arrays of tokens and sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from wsd.arrays import (
    BoolArray,
    IntArray,
    ObjectArray,
    compute_offsets,
    expand_ranges,
)
from wsd.runtime import raise_mmap_threshold
from wsd.text.tokenizer import (
    HYPHEN,
    LOWER,
    SPACE,
    STOP,
    UPPER,
    WORD,
    classify_characters,
    find_token_spans,
    make_skeleton,
    slice_text,
)

PADDING = 4  # blank tokens around each sentence, so that no slot needs a bounds check
CONTEXT_SENTENCES = 2  # on each side of a target's own
MAX_SENTENCE_TOKENS = 250  # a longer sentence is split into pieces of this length
# Where no sentence has ended for this many characters, one ends at the next multiple of it. So the
# pieces of unpunctuated text can be found from a bounded window, without reading from the start.
ANCHOR_INTERVAL = 4_096
TEXT_SEPARATOR = "\f"

# The bits of `Doc.shapes`. The low two are the token's case.
CASELESS, LOWER_CASE, TITLE_CASE, UPPER_CASE = range(4)
CASE_MASK = 3
HAS_CAPITAL, BEFORE_HYPHEN, BEFORE_DASH, IS_CONTINUATION = 4, 8, 16, 32

_BLANK_LINE = re.compile(rb"\n[ \t\r\v]*\n")
_FORM_FEED = re.compile(rb"\f")
_UP_TO_SENTENCE = re.compile(rb"(?:.*(?:\n\s*\n|\f)|\S*\s)\s*", re.DOTALL)
_FOLLOWS_DASH = np.isin(np.arange(256), list(f" \t{TEXT_SEPARATOR}".encode()))  # by byte
_EMPTY = np.zeros(0, np.int64)
_TOKEN_COLUMNS = ("shapes", "lexemes", "forms", "lemmas", "flags", "items", "long_forms", "tags")


@dataclass(frozen=True, eq=False)
class Doc:
    """Tokens and sentences, with `PADDING` blank tokens before each sentence and after the last.

    One value for each token:
        starts, ends: offsets in `text`. A blank has the next token's start and the last one's end.
        shapes: its case and the bits above. `IS_CONTINUATION` marks the first token of any piece of
            an overlong sentence but the first.
        lexemes, forms, lemmas, flags: set by `LexemeTable.look_up`, which describes them.
        items: its index in a caller's token list, or -1 in a string. None if all texts are strings.
        long_forms: what the document says that an acronym stands for, or "". None if there is none.
        tags: another tagger's part of speech, or "". None if there is none.

    One value for each sentence:
        sentence_starts: its first token. One more value follows, which is the number of tokens.
        sentence_spans: (sentences, 2) its characters, with the white space that follows.
        documents: the index of its text.
        shifts: what is added to an offset in `text` to give the offset in that text.
        numbers: its index in its document, or -1 if it is only context for other sentences.
    """

    text: str
    skeleton: bytes
    starts: IntArray
    ends: IntArray
    shapes: IntArray
    sentence_starts: IntArray
    sentence_spans: IntArray
    documents: IntArray
    shifts: IntArray
    numbers: IntArray
    lexemes: IntArray
    forms: IntArray
    lemmas: IntArray
    flags: IntArray
    items: IntArray | None = None
    long_forms: ObjectArray | None = None
    tags: ObjectArray | None = None

    @property
    def sentence_count(self) -> int:
        return len(self.documents)

    def find_sentences(self, tokens: IntArray) -> IntArray:
        """Return the index of the sentence that each token is in, or that a blank follows."""
        return self.sentence_starts[1:-1].searchsorted(tokens, "right")

    def get_sentence_ends(self, sentences: IntArray) -> IntArray:
        """Return the index of the first blank after each of some sentences."""
        return self.sentence_starts.take(sentences + 1) - PADDING

    def expand_to_tokens(self, values: IntArray) -> IntArray:
        """Return each token's value, given one value for each sentence."""
        sizes = self.sentence_starts[1:] - self.sentence_starts[:-1]
        sizes[:1] += PADDING
        return values.repeat(sizes) if len(sizes) else np.zeros(len(self.starts), values.dtype)

    def get_texts(self, tokens: IntArray) -> list[str]:
        """Return some tokens as they are written. A blank is ""."""
        return slice_text(self.text, self.starts.take(tokens), self.ends.take(tokens))

    def get_text(self, token: int) -> str:
        """Return one token as it is written."""
        return self.text[self.starts.item(token) : self.ends.item(token)]

    def join_tokens(self, start: int, end: int) -> str:
        """Return a range of tokens as they are written, with one space between them."""
        return " ".join(filter(None, map(self.get_text, range(start, end))))

    def select_sentences(self, sentences: IntArray) -> tuple[Doc, IntArray]:
        """Return a `Doc` of some sorted sentences, and the former index of each of its tokens."""
        firsts = self.sentence_starts.take(sentences)
        sizes = self.sentence_starts.take(sentences + 1) - firsts
        tokens, owners = expand_ranges(firsts, sizes)
        spans = self.sentence_spans.take(sentences, axis=0)
        text_starts = np.minimum(spans[:, 0], self.starts.take(firsts))
        text_ends = np.maximum(spans[:, 1], self.ends.take(firsts + sizes - 1))
        # Sentences that were not adjacent must not join, as "it." and "Bank" would into a domain.
        has_gap = text_ends < np.append(text_starts[1:], 0)
        text_offsets = compute_offsets(text_ends - text_starts + has_gap)
        moves, padding = text_offsets[:-1] - text_starts, np.zeros(PADDING, np.int64)
        separators = map(TEXT_SEPARATOR.__mul__, has_gap.tolist())
        pieces = zip(slice_text(self.text, text_starts, text_ends), separators, strict=True)
        text = "".join(chain.from_iterable(pieces))
        ends = np.concatenate([padding, self.ends.take(tokens) + moves.take(owners)])
        starts = np.concatenate([padding, self.starts.take(tokens) + moves.take(owners)])
        tokens = np.concatenate([padding, tokens])
        columns = {
            name: column.take(tokens)
            for name in _TOKEN_COLUMNS
            if (column := getattr(self, name)) is not None and len(column)
        }
        is_blank = self.starts.take(tokens) >= self.ends.take(tokens)
        next_starts = np.where(is_blank, len(text), starts)[::-1]
        doc = replace(
            self,
            text=text,
            skeleton=make_skeleton(text),
            starts=np.minimum.accumulate(next_starts)[::-1].copy(),
            ends=ends,
            sentence_starts=compute_offsets(sizes) + PADDING,
            sentence_spans=spans + moves[:, None],
            documents=self.documents.take(sentences),
            shifts=self.shifts.take(sentences) - moves,
            numbers=self.numbers.take(sentences),
            **columns,
        )
        return doc, tokens

    @classmethod
    def concatenate(cls, docs: Sequence[Doc]) -> Doc:
        """Return the sentences of several looked-up `Doc`s, without their optional columns."""
        text_offsets = compute_offsets([len(doc.text) for doc in docs])[:-1]
        token_offsets = compute_offsets([len(doc.starts) - PADDING for doc in docs])[:-1]
        document_offsets = compute_offsets([doc.documents.max(initial=0) + 1 for doc in docs])[:-1]

        def join_column(name: str, skipped: int = 0, offsets: IntArray | None = None) -> IntArray:
            parts = [getattr(doc, name)[skipped * bool(index) :] for index, doc in enumerate(docs)]
            return np.concatenate(
                parts if offsets is None else list(map(np.add, parts, offsets, strict=True))
            )

        text = "".join(doc.text for doc in docs)
        return cls(
            text=text,
            skeleton=make_skeleton(text),
            starts=join_column("starts", PADDING, text_offsets),
            ends=join_column("ends", PADDING, text_offsets),
            sentence_starts=join_column("sentence_starts", 1, token_offsets),
            sentence_spans=join_column("sentence_spans", 0, text_offsets),
            documents=join_column("documents", 0, document_offsets),
            shifts=join_column("shifts", 0, -text_offsets),
            numbers=join_column("numbers"),
            **{name: join_column(name, PADDING) for name in _TOKEN_COLUMNS[:5]},
        )


def make_doc(texts: Sequence[str], origin: int = 0) -> Doc:
    """Tokenise texts, and split them into sentences.

    origin: the offset of a single text in the document that it is a window of.

    >>> doc = make_doc(["Dr. Lee sang. It was late", "The end"])
    >>> slice_text(doc.text, *doc.sentence_spans.T), doc.documents.tolist()
    (['Dr. Lee sang. ', 'It was late', 'The end'], [0, 0, 1])
    """
    text = TEXT_SEPARATOR.join(texts)
    raise_mmap_threshold()
    skeleton = make_skeleton(text)
    classes = classify_characters(skeleton)
    starts, ends = find_token_spans(skeleton, classes)
    text_offsets = compute_offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    # A token's own class bits together with those of the characters up to the next token.
    unions, first_classes = np.bitwise_or.reduceat(classes, starts), classes.take(starts)
    shapes = _SHAPES.take((first_classes & (LOWER | UPPER)) << 2 | unions & (LOWER | UPPER))
    if b"-" in skeleton:
        _mark_hyphens(shapes, skeleton, (unions & HYPHEN).nonzero()[0], ends)

    is_first = np.zeros(len(starts) + 1, bool)  # of a sentence; the last value ends them all
    is_first[starts.searchsorted(text_offsets)] = True
    for pattern, has_any in (
        (_BLANK_LINE, b"\n" in skeleton),
        (_FORM_FEED, skeleton.count(b"\f") >= len(texts)),
    ):
        if has_any:
            break_ends = list(map(re.Match.end, pattern.finditer(skeleton)))
            is_first[starts.searchsorted(break_ends)] = True
    is_word = (first_classes & WORD).astype(bool)
    after_stops = _find_sentence_stops(classes, skeleton, starts, ends, is_word, is_first)
    if len(after_stops):
        is_first[_skip_attached_tokens(after_stops, skeleton, starts, unions, is_word)] = True
    firsts = is_first.nonzero()[0]
    is_long = len(text) > MAX_SENTENCE_TOKENS
    if is_long and len(cuts := _split_long_sentences(firsts, starts, text_offsets, origin)):
        shapes[cuts] |= IS_CONTINUATION
        firsts = np.union1d(firsts, cuts)

    documents = text_offsets[1:].searchsorted(starts.take(firsts[:-1]), "right")
    numbers = np.arange(len(documents)) - documents.searchsorted(documents)
    spans = np.empty((len(documents), 2), np.int64)
    spans[:, 0], spans[:, 1] = text_offsets.take(documents), text_offsets.take(documents + 1) - 1
    shifts = origin - spans[:, 0]
    if len(inner := numbers.nonzero()[0]):
        tokens = firsts.take(inner)
        offsets = starts.take(tokens)
        has_prefix = (classes.take(offsets - 1) != SPACE) | (unions.take(tokens - 1) & HYPHEN > 0)
        for index in has_prefix.nonzero()[0].tolist():  # a bullet or an underscore
            gap_start = ends.item(tokens.item(index) - 1)
            if gap := _UP_TO_SENTENCE.match(skeleton, gap_start, offsets.item(index)):
                offsets[index] = gap.end()
        spans[inner, 0] = spans[inner - 1, 1] = offsets

    repeats = np.ones(len(starts) + 1, np.int64)
    repeats[firsts] = PADDING + 1
    following = np.arange(len(repeats)).repeat(repeats)  # for each blank, the next token
    is_token = following[1:] != following[:-1]
    following = following[:-1]
    padded_shapes = np.zeros(len(following), np.uint8)
    padded_shapes[is_token] = shapes
    return Doc(
        text,
        skeleton,
        np.concatenate([starts, [len(text)]]).take(following),
        np.concatenate([[0], ends]).take(following + is_token),
        padded_shapes,
        firsts + np.arange(PADDING, PADDING * len(firsts) + 1, PADDING),
        spans,
        documents,
        shifts,
        numbers,
        *[_EMPTY] * 4,
    )


def _get_shape(first_class: int, union: int) -> int:
    case = {LOWER: LOWER_CASE, UPPER: TITLE_CASE if union & LOWER else UPPER_CASE}
    return case.get(first_class, CASELESS) | HAS_CAPITAL * bool(union & UPPER)


_SHAPES = np.array([_get_shape(*divmod(index, 4)) for index in range(16)], np.uint8)


def _mark_hyphens(shapes: IntArray, skeleton: bytes, tokens: IntArray, ends: IntArray) -> None:
    """Mark which of some tokens a hyphen joins to the next one, and which a dash separates."""
    characters, offsets = np.frombuffer(skeleton, np.uint8), ends.take(tokens)
    following = characters.take(offsets + 1)
    is_attached = (characters.take(offsets) == ord("-")) & ~_FOLLOWS_DASH.take(following)
    shapes[tokens] |= np.where(is_attached, BEFORE_HYPHEN, BEFORE_DASH).astype(np.uint8)


def _find_sentence_stops(
    classes: IntArray,
    skeleton: bytes,
    starts: IntArray,
    ends: IntArray,
    is_word: BoolArray,
    is_first: BoolArray,
) -> IntArray:
    """Return the tokens that start a sentence after a stop, given those that start a paragraph.

    A sentence has a word, so "?!" and "..." do not end two. The "?" inside a URL ends none.
    """
    stops = (classes.take(starts) & STOP).nonzero()[0]
    stops = stops[~is_first.take(stops + 1)]
    if not len(stops):
        return stops
    stop_starts, stop_ends = starts.take(stops), ends.take(stops)
    is_ascii = np.frombuffer(skeleton, np.uint8).take(stop_starts) < 0x80
    is_inside_word = is_ascii & (classes.take(stop_ends) & WORD > 0)
    candidates = stops[(stop_ends - stop_starts == 1) & ~is_inside_word] + 1
    paragraphs, word_counts = is_first.nonzero()[0], compute_offsets(is_word)
    following = paragraphs.searchsorted(candidates)
    limits = paragraphs.take(following)
    np.minimum(limits[:-1], candidates[1:], out=limits[:-1])
    counts = word_counts.take(candidates)
    has_word_before = counts > word_counts.take(paragraphs.take(following - 1))
    return candidates[has_word_before & (word_counts.take(limits) > counts)]


def _skip_attached_tokens(
    after_stops: IntArray, skeleton: bytes, starts: IntArray, unions: IntArray, is_word: BoolArray
) -> IntArray:
    """Move each boundary past what touches its stop, such as a quotation mark or "[1]".

    It moves to the next white space or, since other scripts need none, after their stops to a word.
    """
    follows_space = np.concatenate([[False], unions[:-1] & SPACE > 0, [True]])
    after_spaces, words = follows_space.nonzero()[0], is_word.nonzero()[0]
    firsts = after_spaces.take(after_spaces.searchsorted(after_stops))
    is_ascii = np.frombuffer(skeleton, np.uint8).take(starts.take(after_stops - 1)) < 0x80
    return np.where(
        is_ascii, firsts, np.minimum(firsts, words.take(words.searchsorted(after_stops)))
    )


def _split_long_sentences(
    firsts: IntArray, starts: IntArray, text_offsets: IntArray, origin: int
) -> IntArray:
    """Return the tokens at which overlong sentences are split, given each one's first token."""
    first_offsets, last_offsets = starts.take(firsts[:-1]), starts.take(firsts[1:] - 1)
    is_long = (firsts[1:] - firsts[:-1] > MAX_SENTENCE_TOKENS) | (
        last_offsets - first_offsets > ANCHOR_INTERVAL
    )
    cuts = [_EMPTY]
    for sentence in is_long.nonzero()[0].tolist():
        first_offset = first_offsets.item(sentence)
        text_start = text_offsets.item(text_offsets.searchsorted(first_offset, "right") - 1)
        first_anchor = first_offset + ANCHOR_INTERVAL
        first_anchor += (text_start - origin - first_anchor) % ANCHOR_INTERVAL
        anchors = np.arange(first_anchor, last_offsets.item(sentence) + 1, ANCHOR_INTERVAL)
        bounds = np.union1d(firsts[sentence : sentence + 2], starts.searchsorted(anchors))
        piece_counts = -(-np.diff(bounds) // MAX_SENTENCE_TOKENS)
        pieces, owners = expand_ranges(np.zeros_like(piece_counts), piece_counts)
        cuts.append((bounds.take(owners) + pieces * MAX_SENTENCE_TOKENS)[1:])
    return np.concatenate(cuts)
