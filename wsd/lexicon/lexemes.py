"""The lexeme table: all that depends only on a form, computed at build time and memory-mapped."""

import struct
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from operator import mul

import numpy as np
from numpy.typing import NDArray

from wsd.arrays import (
    BoolArray,
    Cache,
    FloatArray,
    HashIndex,
    IntArray,
    ObjectArray,
    compute_offsets,
    encode_categories,
    expand_ranges,
    to_object_array,
)
from wsd.lexicon.morphology import AnyMorphology
from wsd.text.doc import Doc
from wsd.text.tokenizer import (
    OTHER_SYMBOL,
    hash_encoded_texts,
    hash_text,
    normalize_token,
    strip_accents,
)

# The bits of a lexeme's flags.
(
    IS_WORD,  # it starts or ends with a letter or a digit
    IS_CONTENT,  # it is a word, and no function word
    IS_STOP,
    IS_NUMBER,
    IS_KNOWN,  # it is a function word or a form of a WordNet word
    IS_UNLISTED,  # the table lacks the form, and this is the lexeme for its shape
    IS_ACCENTED,  # the table lacks the form, and this is the lexeme of its unaccented spelling
    HAS_READINGS,  # in running text it may have a WordNet sense
    STARTS_MULTIWORD,
    IS_SEPARABLE,  # it starts a verb that an object may split
    FOLLOWS_OBJECT,  # it starts the second piece of such a verb
    ENDS_OBJECT,  # it is a blank, a comma or a stop
    IS_PREFIX,
    IS_MERIDIEM,  # "am" or "pm"
    IS_FOREIGN,  # it is a function word of another language
    IS_AUXILIARY,
) = (1 << bit for bit in range(16))

# The columns of a token that depend on its case as well as on its lexeme.
PROFILE_COLUMNS = ("role", "case", "shape", "kind", "options", "cluster", "sort")
SUFFIXES = ("ing", "ed", "ly", "est", "er", "s")  # those that are part of a form's shape
KEY_SIZE = 16  # bytes
NO_WORD = -1  # in a reading, a word that the model has no senses for

_MAX_UNBATCHED_TOKENS = 30  # that the table lacks; so few are faster through the cache
_ENCODED_SUFFIXES, _SUFFIX_NUMBERS = np.array(SUFFIXES, "S"), np.arange(1, len(SUFFIXES) + 1)
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93], np.uint64)
_KEY_MASKS = (255 * np.tri(KEY_SIZE + 1, KEY_SIZE, -1, np.uint8)).view(np.uint64)  # by length
_LOWER_CASE = bytes([OTHER_SYMBOL, *range(1, 256)]).lower()  # NUL would match the blank's key
_RECORD = struct.Struct("=4q")  # a lexeme, a form's hash, a lemma's hash, and flags
_DIGEST_PREFIX = b"\xff"


def encode_form(form: str) -> bytes:
    """Return a form's key: its UTF-8 padded with zeros or, if that is too long, a digest."""
    encoded = form.encode("utf-8", "surrogatepass")
    if len(encoded) < KEY_SIZE and b"\0" not in encoded:
        return encoded.ljust(KEY_SIZE, b"\0")
    return _DIGEST_PREFIX + blake2b(encoded, digest_size=KEY_SIZE - 1).digest()


def hash_keys(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return the hash of each row of (forms, 2) keys."""
    return keys[:, 0] * _MULTIPLIERS[0] + keys[:, 1] * _MULTIPLIERS[1]


def hash_edges(nodes: IntArray, lexemes: IntArray) -> NDArray[np.uint64]:
    """Return the key of each edge of the multiword trie. No two edges have the same key."""
    return (nodes << 32 | lexemes).view(np.uint64) * _MULTIPLIERS[0]


def is_word(form: str) -> bool:
    """Return whether a form is a word, rather than punctuation."""
    return form[0].isalnum() or form[-1].isalnum()


def get_shape_index(form: str) -> int:
    """Return which of `LexemeTable.shape_lexemes` stands for a form that the table lacks."""
    if not is_word(form):
        return 0
    suffix = 0
    if form.endswith(SUFFIXES):
        suffix = next(index for index, ending in enumerate(SUFFIXES, 1) if form.endswith(ending))
    return 1 + 2 * suffix + form[0].isdigit()


@dataclass(frozen=True, eq=False)
class ReadingTable:
    """For each entry, the (word, class) pairs that it may be, in CSR form.

    offsets: (entries + 1,).
    words, classes, odds: (readings,) a word or `NO_WORD`, an index into the tagger's `CLASSES`, and
        the odds before any context. One word's readings are adjacent, and `NO_WORD` comes last.
    no_sense_odds: (entries,) the odds of being a name or a function word instead.
    excluded_senses: (entries,) a tuple of senses that are ruled out. None if no entry has any.
    """

    offsets: IntArray
    words: IntArray
    classes: IntArray
    odds: FloatArray
    no_sense_odds: FloatArray
    excluded_senses: ObjectArray | None = None

    def __len__(self) -> int:
        return len(self.no_sense_odds)

    def take(self, entries: IntArray) -> ReadingTable:
        """Return these entries, which may repeat."""
        starts = self.offsets.take(entries).astype(np.int64)
        sizes = self.offsets.take(entries + 1) - starts
        readings, _ = expand_ranges(starts, sizes)
        return ReadingTable(
            compute_offsets(sizes),
            self.words.take(readings),
            self.classes.take(readings),
            self.odds.take(readings),
            self.no_sense_odds.take(entries),
            None if self.excluded_senses is None else self.excluded_senses.take(entries),
        )

    @classmethod
    def concatenate(cls, tables: Sequence[ReadingTable]) -> ReadingTable:
        """Return the entries of several tables, in order."""
        excluded = None
        if any(table.excluded_senses is not None for table in tables):
            columns = (
                [()] * len(t) if t.excluded_senses is None else t.excluded_senses for t in tables
            )
            excluded = to_object_array(chain.from_iterable(columns))
        return cls(
            compute_offsets(np.concatenate([t.offsets[1:] - t.offsets[:-1] for t in tables])),
            np.concatenate([table.words for table in tables]),
            np.concatenate([table.classes for table in tables]),
            np.concatenate([table.odds for table in tables]),
            np.concatenate([table.no_sense_odds for table in tables]),
            excluded,
        )


@dataclass(frozen=True, eq=False)
class MultiwordTrie:
    """Every inflection of every WordNet multiword, as a trie over lexemes.

    edge_hashes, edge_nodes: (nodes,) the sorted keys of the edges, and the node that each leads to.
    has_children: (nodes,).
    kinds: (nodes,) the row in `kind_hashes` of the multiword that ends here, or 0 if none does.
    split_kinds: (nodes,) likewise, for a verb that an object may split.
    kind_hashes: (kinds, tokens in the gap, 2) what the linker is told of a multiword's parts of
        speech and shape, broadly and then exactly.
    join_rates: (nodes,) P(the multiword is meant | its tokens are one phrase).
    """

    edge_hashes: NDArray[np.uint64]
    edge_nodes: NDArray[np.uint32]
    has_children: NDArray[np.bool_]
    kinds: IntArray
    split_kinds: IntArray
    kind_hashes: NDArray[np.int64]
    join_rates: NDArray[np.float16]
    readings: ReadingTable

    def follow_edges(self, nodes: IntArray, lexemes: IntArray) -> tuple[IntArray, BoolArray]:
        """Return the child of each node by each lexeme, and whether there is one."""
        edges, is_found = self._index.find_keys(hash_edges(nodes, lexemes))
        return self.edge_nodes.take(edges).astype(np.int64), is_found

    def get_roots(self, lexemes: IntArray) -> IntArray:
        """Return the node for each lexeme as the first token of a multiword."""
        return lexemes + len(self.edge_nodes)

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.edge_hashes)


@dataclass(frozen=True, eq=False)
class LexemeTable:
    """One row for each form, in order of `key_hashes`. Row 0 is the blank.

    keys: (lexemes, 2) `encode_form` of each.
    form_hashes: the feature hash of each form, or 0 for the blank.
    lemma_lexemes: the row of each one's lemma. Punctuation is its own, and a stop has the blank.
    inflections: the row of the vector for its suffix, and for whether that is its lemma's own.
    pos_masks: a bit for each part of speech that WordNet gives it.
    profiles: its row in `profile_symbols`, which is (profiles, PROFILE_COLUMNS).
    symbol_hashes: (symbols, cases) the feature hash that each symbol has in each case.
    form_columns: (PROFILE_COLUMNS,) 1 where unlisted punctuation adds its form's hash to that.
    first_coarse_symbol: the symbols start with the fine clusters', and then the coarse ones'.
    shape_lexemes: the rows that stand for unlisted forms, by `get_shape_index`.
    """

    key_hashes: NDArray[np.uint64]
    keys: NDArray[np.uint64]
    form_hashes: NDArray[np.int64]
    lemma_lexemes: IntArray
    flags: NDArray[np.uint16]
    inflections: NDArray[np.uint8]
    pos_masks: NDArray[np.uint8]
    profiles: IntArray
    profile_symbols: IntArray
    symbol_hashes: NDArray[np.int64]
    form_columns: NDArray[np.int64]
    first_coarse_symbol: int
    shape_lexemes: list[int]
    readings: ReadingTable
    multiwords: MultiwordTrie | None

    def look_up(self, doc: Doc) -> Doc:
        """Return the `Doc` with each token's lexeme, flags, form hash and lemma hash."""
        lowered = doc.skeleton.translate(_LOWER_CASE)
        windows = np.ndarray(len(lowered) - KEY_SIZE, f"V{KEY_SIZE}", lowered, strides=1)
        keys = windows[doc.starts].view(np.uint64).reshape(-1, 2)
        keys &= _KEY_MASKS.take(doc.ends - doc.starts, axis=0, mode="clip")
        lexemes = self._index.search_keys(hash_keys(keys))
        differences = self.keys.take(lexemes, axis=0) ^ keys
        missing = (differences[:, 0] | differences[:, 1]).nonzero()[0]
        forms, flags = self.form_hashes.take(lexemes), self.flags.take(lexemes)
        lemmas = self.form_hashes.take(self.lemma_lexemes.take(lexemes))
        if len(missing) > _MAX_UNBATCHED_TOKENS:
            spellings = keys.take(missing, axis=0).view(f"S{KEY_SIZE}").ravel()
            is_plain = np.strings.isalnum(spellings) & (np.strings.str_len(spellings) < KEY_SIZE)
            plain, missing = missing[is_plain], missing[~is_plain]
            lexemes[plain], forms[plain] = self._describe_unlisted(spellings[is_plain])
            lemmas[plain], flags[plain] = forms.take(plain), self.flags.take(lexemes.take(plain))
        if len(missing):  # tokens that may need more normalising than lower case
            records = b"".join(map(self._records.__getitem__, doc.get_texts(missing)))
            columns = np.frombuffer(records, np.int64).reshape(-1, 4).T
            lexemes[missing], forms[missing], lemmas[missing], flags[missing] = columns
        return replace(doc, lexemes=lexemes, forms=forms, lemmas=lemmas, flags=flags)

    def get_unaccented_forms(self, doc: Doc) -> IntArray:
        """Return each token's form hash, taken without accents where that makes a WordNet word."""
        accented = (doc.flags & IS_ACCENTED).nonzero()[0]
        if not len(accented):
            return doc.forms
        forms = doc.forms.copy()
        forms[accented] = self.form_hashes.take(doc.lexemes.take(accented))
        return forms

    def mark_forms(self, doc: Doc, hashes: HashIndex) -> BoolArray:
        """Return which tokens have one of some form hashes, as in `get_unaccented_forms`."""
        return hashes.find_keys(self.get_unaccented_forms(doc))[1]

    def find_lexeme(self, form: str) -> int | None:
        """Return a form's row, if it has one."""
        key, hashes = encode_form(form), self.key_hashes.data
        key_hash = sum(map(mul, memoryview(key).cast("Q"), _MULTIPLIERS.data, strict=True)) % 2**64
        lexeme = bisect_left(hashes, key_hash, hi=len(hashes) - 1)
        return lexeme if self.keys[lexeme].tobytes() == key else None

    def get_names(self, doc: Doc, tokens: IntArray, morphology: AnyMorphology | None) -> list[str]:
        """Return the forms of some tokens or, if a morphology is given, their lemmas."""
        lexemes = doc.lexemes.take(tokens)
        keys = self.keys.take(self.lemma_lexemes.take(lexemes) if morphology else lexemes, axis=0)
        flags = doc.flags.take(tokens)
        is_inline = keys.view(np.uint8)[:, 0] != _DIGEST_PREFIX[0]
        is_inline &= flags & (IS_UNLISTED | IS_ACCENTED) == 0
        names = np.empty(len(tokens), object)
        names[is_inline] = list(
            map(bytes.decode, keys[is_inline].view(f"S{KEY_SIZE}").ravel().tolist())
        )
        names[~is_inline] = list(map(normalize_token, doc.get_texts(tokens[~is_inline])))
        if morphology:
            is_inflected = ~is_inline & (doc.lemmas.take(tokens) != doc.forms.take(tokens))
            names[is_inflected] = list(map(morphology.lemmatize, names[is_inflected]))
        return names.tolist()

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.key_hashes)

    @cached_property
    def _records(self) -> Cache[str, bytes]:
        return Cache(self._describe_token)

    def _describe_unlisted(self, forms: NDArray[np.bytes_]) -> tuple[IntArray, IntArray]:
        """Return the lexemes and the hashes of alphanumeric ASCII forms that the table lacks."""
        distinct, codes = encode_categories(forms.tolist())
        suffixes = np.strings.endswith(forms[:, None], _ENCODED_SUFFIXES) @ _SUFFIX_NUMBERS
        shapes = 1 + 2 * suffixes + np.strings.isdigit(forms.astype("S1"))
        return np.take(self.shape_lexemes, shapes), hash_encoded_texts(distinct).take(codes)

    def _describe_token(self, token: str) -> bytes:
        form, extra_flags = normalize_token(token), 0
        form_hash, lexeme = hash_text(form), None
        if self.multiwords or not form.isalnum():
            lexeme = self.find_lexeme(form)
            if lexeme is None and not form.isascii() and (plain := strip_accents(form)).isascii():
                lexeme, extra_flags = self.find_lexeme(plain), IS_ACCENTED
                if lexeme is not None and not self.pos_masks.item(lexeme):
                    lexeme = None
        if lexeme is None:
            lexeme = self.shape_lexemes[get_shape_index(form)]
            return _RECORD.pack(lexeme, form_hash, form_hash, self.flags.item(lexeme))
        lemma_hash = self.form_hashes.item(self.lemma_lexemes.item(lexeme))
        return _RECORD.pack(lexeme, form_hash, lemma_hash, self.flags.item(lexeme) | extra_flags)
