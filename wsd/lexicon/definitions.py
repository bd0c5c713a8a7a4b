"""WordNet's definitions, read directly from the user's files and without NLTK.

Each file is read whole on first use and never changed, so threads and forks need no lock.
"""

import re
from bisect import bisect_left
from functools import cache, lru_cache

from wsd.errors import MissingDataError
from wsd.lexicon import nltk_data

# The data file for the digit that follows "%" in a sense key. 5 is a satellite adjective.
_DATA_FILES = {
    "1": "data.noun",
    "2": "data.verb",
    "3": "data.adj",
    "4": "data.adv",
    "5": "data.adj",
}

# A gloss is a definition and then examples in double quotes, but a definition may quote too: in
# brackets, or after words such as "as in". This matches all that comes before the first example.
_BEFORE_EXAMPLES = re.compile(
    r"""(?: \([^()]*\)
          | \b(?:as\ in(?:\ e\.g\.)?|phrase|expression)\ "[^"]*"
          | [^"]
        )*""",
    re.VERBOSE,
)
# The end of that match: punctuation, "e.g.", or an example that lacks its opening quote.
_TRAILING_SEPARATORS = re.compile(r"(?:[\s;:,]|\be\.g\.)*$")
_UNOPENED_EXAMPLE = re.compile(r';[^;"]*\w"$')
_CLOSING_NOTE = re.compile(r'\(`[^"]*\)$')  # such as (`alright' is a variant)
# A definition that has no quotation or open bracket, and then only examples.
_PLAIN_GLOSS = re.compile(r'((?:[^"(;]++|\([^"()]*+\)|;(?! "))++(?<=[\w)]))(?:; ".*")?')


def is_installed() -> bool:
    """Return whether there is a WordNet 3.0 to take definitions from."""
    try:
        _locate_wordnet()
    except MissingDataError:
        return False
    return True


@lru_cache(maxsize=100_000)
def get_definition(key: str) -> str:
    """Return the definition for a sense key. Offsets differ between builds, and keys do not."""
    lines, prefix = _read_index_lines(), key.encode() + b" "
    if (entry := lines[bisect_left(lines, prefix, hi=len(lines) - 1)]).startswith(prefix):
        offset = entry.split()[1]
        synset = _get_line(_read_file(_DATA_FILES[key.partition("%")[2][0]]), int(offset))
        if synset.startswith(offset):
            return strip_examples(synset.partition(b"|")[2].decode(errors="replace"))
    raise _make_damage_error(f"index.sense has no valid offset for {key}")


def strip_examples(gloss: str) -> str:
    """Return the definition in a gloss, without the examples and their authors.

    >>> strip_examples('shabby and untidy; "a seedy district"; "he was seedy"- Mark Twain')
    'shabby and untidy'
    """
    gloss = gloss.strip()
    if plain := _PLAIN_GLOSS.fullmatch(gloss):  # nearly all are, and this is several times faster
        return " ".join(plain[1].split()).replace(" ;", ";")
    if gloss.count('"') == 1:
        gloss = _UNOPENED_EXAMPLE.sub("", gloss)
    definition = next(_BEFORE_EXAMPLES.finditer(gloss))[0]
    note = _CLOSING_NOTE.search(gloss, len(definition))
    text = _TRAILING_SEPARATORS.sub("", definition) + (f" {note[0]}" if note else "")
    return " ".join(text.split()).replace(" ;", ";")


def _get_line(content: bytes, offset: int) -> bytes:
    """Return the line of `content` that contains the byte at `offset`."""
    return content[content.rfind(b"\n", 0, offset) + 1 : content.find(b"\n", offset)]


@cache
def _locate_wordnet() -> nltk_data.CorpusPath:
    return nltk_data.locate_corpus("wordnet")


@cache
def _read_index_lines() -> list[bytes]:
    return _read_file("index.sense").splitlines() or [b""]


@cache
def _read_file(name: str) -> bytes:
    try:
        # Located again, since threads and forks would share the offset of an open zip file.
        return (nltk_data.locate_corpus("wordnet") / name).read_bytes()
    except nltk_data.READ_ERRORS as error:
        raise _make_damage_error(str(error)) from error


def _make_damage_error(reason: str) -> MissingDataError:
    return MissingDataError(
        f"{_locate_wordnet()} is damaged ({reason}): remove it, then run `wsd download wordnet`"
    )
