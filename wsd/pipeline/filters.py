"""The tokens that get no sense: addresses, identifiers, and sentences in other languages."""

import re

import numpy as np

from wsd.arrays import BoolArray, IntArray, find_run_starts
from wsd.lexicon.lexemes import IS_CONTENT, IS_FOREIGN, IS_KNOWN, IS_NUMBER, IS_WORD, MultiwordTrie
from wsd.pipeline.multiwords import find_links
from wsd.text.doc import CASE_MASK, LOWER_CASE, PADDING, TITLE_CASE, Doc
from wsd.text.tokenizer import classify_characters, iter_connector_matches

_W = r"[\w\x80-\x83]"
# Punctuation that an address or an identifier has inside it.
_MARKER = re.compile(
    rb"""[.@&:/] (?: (?<=\.) \d?[A-Za-z]
                   | (?<=[@&]) [\w\#]
                   | (?<=:) (?: // | \\ | [\w+-]{1,40}: )
                   | (?<=/) (?: (?<![\w<]/) | (?<=\b[ur]/) ) \w )""",
    re.VERBOSE,
)
_NON_SPACE = re.compile(rb"\S*")
_MAX_PREFIX_LENGTH = 256  # characters before a marker that may belong to its address
_ADDRESS = re.compile(rb"\b(?:\w{1,9}://|www\.)[^\s<>)]+|[\w.+-]{1,64}@[\w-]+\.[\w.-]+|&#?\w+;")
_IDENTIFIER = re.compile(
    rf"""(?<!{_W}) (?: @(?!\d+\b) | \b[ur]/ ) {_W}+ (?: [.-][a-z0-9]{_W}* )*      # a handle
       | (?<!{_W}) :[\w+-]{{1,40}}: | :[a-z][a-z0-9_-]{{,40}}: (?!{_W})           # an emoji code
       | (?<![^\s("'`]) (?: (?: ~ | \.\.? | /[\w.-]+ ) / | [A-Za-z]:\\ ) [^\s<>)]+  # a rooted path
       | (?P<name> (?<![\w\x80-\x83/\\.-]) [\w\x80-\x83/\\.-]*{_W}      # a domain or a file name,
                 | (?<![^\s(*`]) )                                      # or only a suffix
         \. (?P<suffix> [a-z][a-zA-Z0-9_]* | (?<=[A-Za-z]\.)\d[a-z]+
                     | [A-Z]{{2,4}} | Com | Org | Net )
         (?!{_W}) (?: (?::\d+)? /[^\s<>)]* )?""".encode(),
    re.VERBOSE,
)
_MAX_DOMAIN_LENGTH = 2  # letters of a suffix that is a country's domain even if it is a word: ".it"

# A sentence is in another language if its foreign function words and its unknown lower-case words
# are this many, this share of its words, and over twice its English function words. The values were
# set by hand, and checked on the English Web Treebank.
_MIN_FOREIGN_WORDS, _MIN_FOREIGN_SHARE = 2, 1 / 3
_MAX_NAME_PARTICLES = 2  # consecutive foreign function words in a name


def mark_addresses(
    doc: Doc, stop_words: frozenset[str], is_custom: BoolArray
) -> tuple[BoolArray, BoolArray]:
    """Return which tokens are in an address, and which in an identifier.

    An address is a URL, an e-mail address or an HTML entity. An identifier is a bare domain, a
    file name, a path, a handle or an emoji code, which a user's word such as "Node.js" may match.

    is_custom: which tokens may start a user's word. One that is a whole identifier, as in ".NET",
        is left unmarked.
    """
    masks, skeleton, chunk_end = np.zeros((2, len(doc.starts)), bool), doc.skeleton, 0
    spans: list[tuple[int, int, int]] = []
    for marker in iter_connector_matches(_MARKER, skeleton, classify_characters(skeleton)):
        if (offset := marker.start()) < chunk_end:
            continue
        before = skeleton[max(chunk_end, offset - _MAX_PREFIX_LENGTH) : offset + 1].rsplit(
            maxsplit=1
        )
        after = _NON_SPACE.match(skeleton, offset)
        assert after
        chunk_start, chunk_end = offset + 1 - len(before[-1]), after.end()
        spans += [
            (0, *match.span()) for match in _ADDRESS.finditer(skeleton, chunk_start, chunk_end)
        ]
        for match in _IDENTIFIER.finditer(skeleton, chunk_start, chunk_end):
            if not match["suffix"] or _is_dotted_name(
                match["name"], match["suffix"].decode(), stop_words
            ):
                spans.append((1, *match.span()))
    if spans:
        bounds = doc.starts.searchsorted(np.array(spans)[:, 1:]).tolist()
        for (kind, *_), (first, last) in zip(spans, bounds, strict=True):
            is_one_token = first < last and doc.starts[first] == doc.starts[last - 1]  # or blanks
            if not (is_one_token and is_custom[last - 1]):
                masks[kind, first:last] = True
    return masks[0], masks[1]


def _is_dotted_name(name: bytes, suffix: str, stop_words: frozenset[str]) -> bool:
    """Return False for an initialism, an ellipsis, and a missing space: "rained.then"."""
    is_initialism = len(suffix) == 1 and len(re.split(rb"[./-]", name)[-1]) <= 2
    starts_sentence = len(suffix) > _MAX_DOMAIN_LENGTH and suffix.lower() in stop_words
    return not (is_initialism or starts_sentence or suffix == "i" or b".." in name.lstrip(b"./"))


def mark_foreign_sentences(
    doc: Doc, trie: MultiwordTrie | None, is_ignored: BoolArray
) -> BoolArray:
    """Return which sentences are in another language than English, leaving out some tokens."""
    flags = doc.flags * ~is_ignored
    is_foreign = _classify_sentences(doc, flags)
    if not (trie and is_foreign.any()):
        return is_foreign
    # The tokens of a borrowed multiword, such as "de facto", are English.
    tokens, _ = find_links(trie, doc, doc.expand_to_tokens(is_foreign)).list_tokens()
    flags[tokens] = flags.take(tokens) & IS_CONTENT | IS_WORD | IS_KNOWN
    return _classify_sentences(doc, flags)


def _classify_sentences(doc: Doc, flags: IntArray) -> BoolArray:
    cases, foreign = doc.shapes & CASE_MASK, (flags & IS_FOREIGN).nonzero()[0]
    if not len(foreign):
        return np.zeros(doc.sentence_count, bool)
    # In capitals it is an acronym.
    is_initial = doc.lexemes.take(foreign - 1) == 0
    foreign = foreign[
        (cases.take(foreign) == LOWER_CASE) | ((cases.take(foreign) == TITLE_CASE) & is_initial)
    ]
    # A run of them is in a name between capitals, "Rio de Janeiro", or as in "De la Cruz sang".
    bounds = np.append(find_run_starts(foreign - np.arange(len(foreign))), len(foreign))
    before, after = foreign.take(bounds[:-1]) - 1, foreign.take(bounds[1:] - 1) + 1
    sizes = np.diff(bounds)
    is_initial_pair = (doc.lexemes.take(before) == 0) & (sizes == _MAX_NAME_PARTICLES)
    is_in_name = (cases.take(before) >= TITLE_CASE) | is_initial_pair
    is_in_name &= (cases.take(after) >= TITLE_CASE) & (sizes <= _MAX_NAME_PARTICLES)
    foreign = foreign[~is_in_name.repeat(sizes)]
    foreign_counts = np.bincount(doc.find_sentences(foreign), minlength=doc.sentence_count)
    is_word = flags & (IS_WORD | IS_NUMBER) == IS_WORD
    is_unknown = is_word & (flags & (IS_KNOWN | IS_FOREIGN) == 0) & (cases == LOWER_CASE)
    is_english = is_word & (flags & IS_CONTENT == 0) & (doc.ends - doc.starts > 1)
    words, unknown, english = (
        np.add.reduceat(mask, doc.sentence_starts[:-1] - PADDING, dtype=np.int64)
        for mask in (is_word, is_unknown, is_english)
    )
    evidence = foreign_counts + unknown
    is_likely = (evidence >= _MIN_FOREIGN_SHARE * words) & (evidence > 2 * english)
    return is_likely & (foreign_counts > 0) & (foreign_counts + unknown // 2 >= _MIN_FOREIGN_WORDS)
