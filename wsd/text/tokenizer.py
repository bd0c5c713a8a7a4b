"""The tokeniser, and the normalisation of tokens.

It works on a text's *skeleton*, which has one byte for each character: ASCII as it is, and a
placeholder for the class of any other. A token is a run of word characters, or one symbol. A lone
hyphen, an underscore, and the dot inside "example.com" separate tokens as spaces do.

A token's *form* is its spelling with case and quotation marks normalised. A *phrase* is the forms
of a word or multiword, with one space between them.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import blake2b

import numpy as np

from wsd.arrays import Cache, IntArray, expand_ranges

Text = str | Sequence[str]  # a string or a token list
Span = tuple[int, int]

STOPS = frozenset(".!?。।؟")  # the forms that end a sentence
HASH_BITS = 40
SKELETON_PADDING = 17  # trailing spaces, so that 16 bytes can be read at any offset

# The bits of a character's class.
LOWER, UPPER, WORD, SYMBOL, STOP, HYPHEN, SPACE, CONNECTOR = (1 << bit for bit in range(8))
_CONNECTORS = ".,'`-@&:/"  # the punctuation that a compound token or an address may contain

# The skeleton's placeholders. None starts a UTF-8 sequence, so none occurs in a real form's bytes.
_LOWER, _UPPER, _CASELESS, _DIGIT, OTHER_SYMBOL, _STOP, _INVISIBLE, _SOFT_HYPHEN = range(0x80, 0x88)

_make_hasher = partial(blake2b, digest_size=HASH_BITS // 8)

_APOSTROPHES = "’‘ʼ´"
_ZERO_WIDTH_SEPARATORS = "\u200b\ufeff\u200e\u200f"
_INVISIBLE_MARK = re.compile("[\u034f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_EQUIVALENT_PUNCTUATION = {
    **dict.fromkeys(["``", "''", "“", "”", "„", "«", "»"], '"'),
    **dict.fromkeys(["—", "–"], "--"),
    **{"`": "'", "-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]"},
}

_W, _L, _D = r"[A-Za-z0-9\x80-\x83]", r"[A-Za-z\x80-\x82]", r"[0-9\x83]"  # word, letter, digit
_ABBREVIATIONS_BY_LENGTH = (
    "[A-HJ-Z]",
    "Mr|Ms|Dr|St|Mt|Jr|Sr|Co|vs",
    "Mrs|Gen|Gov|Sen|Rep|Rev|Inc|Ltd|Jan|Feb|Aug|Oct|Nov|Dec",
    "Prof|Corp|Sept",
)
_AFTER_ABBREVIATION = "|".join(rf"(?<=(?<!{_W})(?:{a})\.)" for a in _ABBREVIATIONS_BY_LENGTH)
_NOT_IN_NAME = "".join(rf"(?<!{_L}{_D}{{{size}}}.)" for size in range(1, 5))  # as in "v1.2"
# The tokens that contain punctuation. A match starts at the punctuation, which makes the scan fast.
_COMPOUND_TOKEN = re.compile(
    rf"""[.,'`-] (?:
        (?<={_D}[.,]) {_NOT_IN_NAME} {_D}+ (?:[.,]{_D}+)* ()                      # 1: 3.14, 1,000
      | (?<=\.) (?:
            (?<!{_W}'{_L}\.) (?:
                (?<=(?<!{_W}){_L}\.) {_L}(?!{_W}) (?:\.{_L}(?!{_W}))* \.?         # 2: U.S., a.m
              | {_AFTER_ABBREVIATION}
            ) ()
          | \.+ () )                                                              # 3: ellipsis
      | (?<=') (?: (?<=[nN]') [tT] (?!{_W}) ()                                    # 4: n't
                 | (?: (?i:s|ll|d|re|ve|m) (?!{_W}) | ' ) () )                    # 5: clitics
      | (?: (?<=-) (?: [LR][RS]B- | -+ ) | (?<=`)` ) ()                           # 6: --, -LRB-
    )""".encode(),
    re.VERBOSE,
)
_LAST_SUFFIX_GROUP, _NEGATION_GROUP = 2, 4
_ABBREVIATION_STEPS = np.arange(1, len(_ABBREVIATIONS_BY_LENGTH) + 1)[:, None]
_MIN_FILTERED_LENGTH = 2_000  # characters, below which a regular expression scans faster alone
_INVISIBLE_RUN = re.compile(rb"[\x86\x87]+")
_LONE_CARRIAGE_RETURN = re.compile(r"\r(?!\r?\n)")
_LINE_END = re.compile(rb"[ \t\r]*\n")


def _classify_byte(byte: int) -> int:
    character = chr(byte)
    if byte >= 0x80:
        classes = [WORD | LOWER, WORD | UPPER, WORD, WORD, SYMBOL, SYMBOL | STOP]
        return classes[byte - 0x80] if byte < _INVISIBLE else 0
    if character.isalnum():
        return WORD | LOWER * character.islower() | UPPER * character.isupper()
    if character.isspace():
        return SPACE
    bits = {"-": HYPHEN, "_": 0}.get(character, SYMBOL | STOP * (character in STOPS))
    return bits | CONNECTOR * (character in _CONNECTORS)


_BYTE_CLASSES = bytes(map(_classify_byte, range(256)))


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or bool(_INVISIBLE_MARK.match(character))


def _get_skeleton_byte(character: str) -> int:
    for characters, byte in (
        (_APOSTROPHES, ord("'")),
        ("“”„«»", ord('"')),
        ("‐‑", ord("-")),
        (_ZERO_WIDTH_SEPARATORS, ord("_")),
        ("\u0085\u2028", ord("\n")),
        ("\u2029", ord("\f")),
        ("\u00ad", _SOFT_HYPHEN),
    ):
        if character in characters:
            return byte
    if character.isspace():
        return ord(" ")
    if _is_invisible(character):
        return _INVISIBLE
    if character.isdecimal():
        return _DIGIT
    if character.isalnum() or unicodedata.category(character)[0] == "M":
        return _LOWER if character.islower() else _UPPER if character.isupper() else _CASELESS
    return _STOP if normalize_token(character) in STOPS else OTHER_SYMBOL


_SKELETON_BYTES = np.zeros(0x110000, np.uint8)  # by code point; 0 until it is first seen


def make_skeleton(text: str) -> bytes:
    """Return one byte for each character of `text`, and then `SKELETON_PADDING` spaces."""
    text += " " * SKELETON_PADDING
    if "\r" in text:
        text = _LONE_CARRIAGE_RETURN.sub("\n", text)
    if text.isascii():
        return text.encode()
    code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    indices = (code_points > 0x7F).nonzero()[0]
    non_ascii = code_points.take(indices)
    for code_point in set(non_ascii[_SKELETON_BYTES.take(non_ascii) == 0].tolist()):
        _SKELETON_BYTES[code_point] = _get_skeleton_byte(chr(code_point))
    skeleton = code_points.astype(np.uint8)
    skeleton[indices] = placeholders = _SKELETON_BYTES.take(non_ascii)
    original, end = skeleton.tobytes(), 0
    for start in indices[placeholders >= _INVISIBLE].tolist():
        if start >= end and (run := _INVISIBLE_RUN.match(original, start)):
            skeleton.data[start : (end := run.end())] = _replace_invisible_run(run)
    return skeleton.tobytes() if end else original


def _replace_invisible_run(run: re.Match[bytes]) -> bytes:
    """Invisible characters belong to a token only inside a word, and never at its edge."""
    skeleton, (start, end) = run.string, run.span()
    if _BYTE_CLASSES[skeleton[start - 1]] & _BYTE_CLASSES[skeleton[end]] & WORD:
        return bytes([_CASELESS]) * (end - start)
    is_hyphenation = skeleton[start] == _SOFT_HYPHEN and _LINE_END.match(skeleton, end)
    return (b"-" if is_hyphenation else b"_") + b"_" * (end - start - 1)


def classify_characters(skeleton: bytes) -> IntArray:
    """Return the class bits of each byte of a skeleton."""
    return np.frombuffer(skeleton.translate(_BYTE_CLASSES), np.uint8)


def iter_connector_matches(
    pattern: re.Pattern[bytes], skeleton: bytes, classes: IntArray
) -> Iterator[re.Match[bytes]]:
    """Do what `pattern.finditer` does, for a pattern that starts at a connector inside a word.

    An array filter first drops the connectors that white space follows, except a possible
    abbreviation's dot, and the hyphens before lower-case letters. That is most of them.
    """
    if len(skeleton) < _MIN_FILTERED_LENGTH:
        yield from pattern.finditer(skeleton)
        return
    offsets = (classes >= CONNECTOR).nonzero()[0]
    own, following = classes.take(offsets), classes.take(offsets + 1)
    is_after_word = np.bitwise_and.reduce(classes.take(offsets - _ABBREVIATION_STEPS)) & LOWER > 0
    is_plain = (following == SPACE) & (is_after_word | (own & STOP == 0))
    is_plain |= (own & HYPHEN > 0) & (following & LOWER > 0)
    end = 0
    for offset in offsets[~is_plain].tolist():
        if offset >= end and (match := pattern.match(skeleton, offset)):
            end = match.end()
            yield match


def find_token_spans(skeleton: bytes, classes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the start and the end of each token."""
    is_word, is_token = (classes & WORD).astype(bool), (classes & (WORD | SYMBOL)).astype(bool)
    is_token[:-1] ^= (np.frombuffer(skeleton, np.uint8)[:-1] == ord(".")) & is_word[1:]
    joins_previous = np.zeros(len(classes) + 1, bool)
    np.logical_and(is_word[:-1], is_word[1:], out=joins_previous[1:-1])
    if matches := [
        (*match.span(), match.lastindex)
        for match in iter_connector_matches(_COMPOUND_TOKEN, skeleton, classes)
    ]:
        starts, ends, groups = np.array(matches).T
        starts = starts - (groups == _NEGATION_GROUP)
        inside, _ = expand_ranges(starts, ends - starts)
        is_token[inside] = joins_previous[inside] = True
        joins_previous[starts] = groups <= _LAST_SUFFIX_GROUP
        joins_previous[ends] = False
    starts = (is_token > joins_previous[:-1]).nonzero()[0]
    return starts, (is_token > joins_previous[1:]).nonzero()[0] + 1


def slice_text(text: str, starts: IntArray, ends: IntArray) -> list[str]:
    """Return the substring at each span."""
    return list(map(text.__getitem__, map(slice, starts.tolist(), ends.tolist(), strict=True)))


def tokenize(text: str) -> list[str]:
    """Return the tokens as they are written.

    >>> tokenize("Dr. Lee's bass didn't cost $1,000.")
    ['Dr.', 'Lee', "'s", 'bass', 'did', "n't", 'cost', '$', '1,000', '.']
    """
    if text.isascii() and text.isalnum():
        return [text]
    skeleton = make_skeleton(text)
    return slice_text(text, *find_token_spans(skeleton, classify_characters(skeleton)))


def normalize_token(token: str) -> str:
    """Return a token's form.

    >>> normalize_token("BASS"), normalize_token("’s"), normalize_token("U.S.")
    ('bass', "'s", 'u.s')
    """
    if not token.isascii():
        if not token.isalpha() or "ʼ" in token:
            visible = ("'" if c in _APOSTROPHES else c for c in token if not _is_invisible(c))
            token = "".join(visible) or token
        # A few symbols, such as a lone macron, decompose into a space and a mark.
        token = unicodedata.normalize("NFKC", token).replace("İ", "i").replace(" ", "")
    token = token.lower()
    return _EQUIVALENT_PUNCTUATION.get(token) or token.rstrip(".") or token


def split_forms(text: Text) -> list[str]:
    """Return the forms of a string or a token list."""
    return list(map(normalize_token, tokenize(text if isinstance(text, str) else " ".join(text))))


_PHRASES = Cache[str, str](lambda text: " ".join(split_forms(text)), max_size=100_000)


def normalize_phrase(text: str) -> str:
    """Return the phrase of a word or multiword.

    >>> normalize_phrase("Hot_Dog"), normalize_phrase("air-drop"), normalize_phrase("km/h")
    ('hot dog', 'air drop', 'km / h')
    """
    return _PHRASES[text]


def hash_text(text: str) -> int:
    """Return a feature's hash, which is never 0 and is the same in every process."""
    return int.from_bytes(_make_hasher(text.encode("utf-8", "surrogatepass")).digest()) or 1


def hash_encoded_texts(texts: list[bytes]) -> IntArray:
    """Return `hash_text` of each of some texts in UTF-8."""
    digests = map(blake2b.digest, map(_make_hasher, texts))
    return np.fromiter(map(int.from_bytes, digests), np.int64, len(texts)).clip(1)


def strip_accents(text: str) -> str:
    """Return a text without the accents on its Latin letters.

    >>> strip_accents("café")
    'cafe'
    """
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def has_inner_capitals(written: str) -> bool:
    """Return whether a word has a capital after the first letter of any of its tokens.

    >>> [has_inner_capitals(word) for word in ("US", "mRNA", "New York")]
    [True, True, False]
    """
    return any(token[1:] != token[1:].lower() for token in written.split())


def quote_excerpt(text: Text, max_length: int = 60) -> str:
    """Return the start of a text, quoted for a message."""
    start = text if isinstance(text, str) else " ".join(text[:max_length])
    return repr(start if len(start) <= max_length else start[:max_length] + "…")
