"""Words that are not written as a dictionary has them: broken, clipped, prefixed or split."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wsd.lexicon.lexemes import ENDS_OBJECT, IS_MERIDIEM, IS_PREFIX
from wsd.lexicon.morphology import AnyMorphology
from wsd.pipeline.multiwords import MAX_OBJECT_TOKENS
from wsd.text.doc import BEFORE_DASH, BEFORE_HYPHEN, Doc
from wsd.text.tokenizer import Span, normalize_phrase, normalize_token

_HOUR = re.compile(
    r"\d\d?(?:[.]\d\d)?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirty|clock"
)
_CLIPPED = re.compile(rb"'(?:(?<=[iI][nN]')|(?<=[iI][nN] '))(?![\w\x80-\x83])")
_LINE_BREAK = re.compile(rb"-[ \t\r]*\n\s*[A-Za-z\x80-\x82]")
_OPENING_QUOTE = re.compile(rb"(?<!\w)'\w")
_MAX_QUOTATION_LENGTH = 200  # characters


class Respelling(NamedTuple):
    """How to read the tokens from some start to `end`.

    written: as which word, or "" if they are no word.
    tag: their part of speech, if the spelling determines it.
    """

    end: int
    written: str
    tag: str = ""


class VariantMatch(NamedTuple):
    """The tokens of a word, and how they would be written plainly.

    rest: the second piece of a verb that its object splits.
    """

    start: int
    end: int
    written: str
    rest: Span | None = None


def may_be_respelled(word: str) -> bool:
    """Return whether a word has a shape that a single word's respelling can have."""
    return word[-2:].lower() in ("in", "am", "pm") or "\n" in word


def find_respellings(doc: Doc, morphology: AnyMorphology) -> dict[int, Respelling]:
    """Return the respellings in a `Doc`, by their first tokens."""
    candidates = (doc.flags & IS_MERIDIEM).nonzero()[0].tolist()
    if b"-" in doc.skeleton:
        tokens = (doc.shapes & (BEFORE_HYPHEN | BEFORE_DASH)).nonzero()[0]
        has_gap = doc.starts.take(tokens + 1) - doc.ends.take(tokens) > 1
        is_broken = has_gap & (doc.shapes.take(tokens) & BEFORE_HYPHEN > 0)
        candidates += tokens[is_broken | (doc.flags.take(tokens) & IS_PREFIX > 0)].tolist()
    if apostrophes := list(map(re.Match.start, _CLIPPED.finditer(doc.skeleton))):
        candidates += doc.ends.searchsorted(np.array(apostrophes) - 1).tolist()
    pairs = ((token, _respell_token(doc, token, morphology)) for token in sorted(set(candidates)))
    return {token: respelling for token, respelling in pairs if respelling}


def _respell_token(doc: Doc, token: int, morphology: AnyMorphology) -> Respelling | None:
    written, following, is_known = doc.get_text(token), doc.get_text(token + 1), morphology.is_known
    form, start, end = normalize_token(written), doc.starts.item(token), doc.ends.item(token)
    gap = doc.skeleton[end : doc.starts.item(token + 1)]
    if doc.items is not None and doc.items.item(token) >= 0:
        gap = gap.strip(b" ")  # another tokeniser may have cut off a hyphen or an apostrophe
    if doc.flags.item(token) & IS_MERIDIEM:
        is_time = doc.skeleton[start - 1 : start].isspace() and _HOUR.fullmatch(
            doc.get_text(token - 1).lower()
        )
        return Respelling(token + 1, f"{form[0]}.m.", "r") if is_time else None
    if not following:
        return None
    if normalize_token(following) == "'" and form.endswith("in") and not gap:
        # After an opening quotation mark, "'cabin'" keeps its spelling.
        sentence_start = doc.starts.item(
            doc.sentence_starts.item(doc.find_sentences(np.array(token)))
        )
        first = max(sentence_start, end - _MAX_QUOTATION_LENGTH)
        is_quoted = is_known(form) and _OPENING_QUOTE.search(doc.skeleton, first, end)
        return (
            Respelling(token + 1, f"{written}g") if is_known(f"{form}g") and not is_quoted else None
        )
    is_broken, next_form = _LINE_BREAK.match(doc.skeleton, end), normalize_token(following)
    if is_broken and is_known(normalize_token(written + following)):
        return Respelling(token + 2, written + following)
    if morphology.is_prefix(form) and (is_broken or (gap == b"-" and following[0].isalnum())):
        phrase = f"{form} {next_form}"
        return Respelling(token + 2, phrase) if is_known(phrase) else Respelling(token + 1, "")
    if is_broken and following.islower() and is_known(form) != is_known(next_form):
        return Respelling(token + 2, "")
    return None


def find_variants(
    doc: Doc,
    word: str,
    morphology: AnyMorphology,
    respellings: Iterable[tuple[int, Respelling]],
    first_tokens: Iterable[int],
) -> list[VariantMatch]:
    """Return, in order, where a word is respelled, split, or has a pronoun for "one's".

    first_tokens: the tokens that may be a form of its first one.
    """
    phrase, get_bases = normalize_phrase(word), morphology.get_bases
    matches = [
        VariantMatch(start, end, written)
        for start, (end, written, _) in respellings
        if written and not get_bases(phrase).isdisjoint(get_bases(normalize_phrase(written)))
    ]
    for start in first_tokens if " " in phrase else ():
        if match := _match_multiword(doc, start, phrase, morphology):
            matches.append(match)
    return sorted(matches, key=lambda match: match.start)


def _match_multiword(
    doc: Doc, start: int, phrase: str, morphology: AnyMorphology
) -> VariantMatch | None:
    """Return the multiword that starts at a token: with a pronoun for "one's", or else split."""
    size, bases = phrase.count(" ") + 1, morphology.get_bases(phrase)
    limit = doc.sentence_starts.item(doc.find_sentences(np.array(start)) + 1)

    def is_match(written: str) -> bool:
        forms = " ".join(map(normalize_token, written.split(" ")))
        return not bases.isdisjoint(morphology.get_bases(forms))

    for end in range(start + 2, min(start + size + 2, limit)):
        if is_match(written := doc.join_tokens(start, end)):
            return VariantMatch(start, end, written)
    for second in (
        range(start + 2, start + 2 + MAX_OBJECT_TOKENS) if morphology.is_separable(phrase) else ()
    ):
        if doc.flags.item(second - 1) & ENDS_OBJECT or (end := second + size - 1) > limit:
            break
        if is_match(written := f"{doc.get_text(start)} {doc.join_tokens(second, end)}"):
            return VariantMatch(start, start + 1, written, (second, end))
    return None
