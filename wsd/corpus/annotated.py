"""The tables that `annotate` and `concordance` write, read back as a corpus.

In these, `text` is the word as it is written and `context` is its sentence. `start` and `end`
count in the whole annotated text, where the sentence begins at `context_start`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from wsd.corpus.cells import (
    format_value,
    is_null,
    parse_identifier,
    parse_index,
    parse_name,
    parse_senses,
    parse_sentence,
    parse_word,
)
from wsd.corpus.example import Example, Span, Text
from wsd.corpus.labels import (
    canonicalize_labels,
    is_first_word_of,
    is_form_of,
    is_wordnet_label,
    reconcile_lemma_and_pos,
)
from wsd.errors import CorpusError
from wsd.text.tokenizer import (
    classify_characters,
    find_token_spans,
    make_skeleton,
    normalize_phrase,
)

MISSING_CONTEXT_MESSAGE = (
    "'text' holds only the word, as in the tables that annotate writes; "
    "add its sentence in a column named 'context'"
)
_FORMULA_GUARD = re.compile(r"\A'(?=\s*[=+\-@])")  # stops a spreadsheet from evaluating a cell
# The byte of each character in which Windows-1252 differs from Latin-1.
_WINDOWS_BYTES = {ord(c): b for b in range(128, 160) for c in bytes([b]).decode("cp1252", "ignore")}
_WINDOWS_BYTES |= {0xF100 + b: b for b in range(128, 160)}  # LibreOffice's, for the unassigned ones


def is_annotation_header(names: list[str], word: str | None) -> bool:
    """Return whether normalized headers are those of `annotate`, or a subset of them."""
    if "contextstart" in names:
        return "text" in names or "word" in names
    if {"text", "summary", "probability"} <= set(names):
        return True
    if "text" not in names or "word" in names:
        return False
    return ("context" in names or "sentence" in names) and ("lemma" in names or not word)


def find_annotation_columns(names: list[str]) -> dict[str, int]:
    """Return the columns whose meaning differs from that in other tables."""
    if "context" not in names and "sentence" not in names:
        raise CorpusError(MISSING_CONTEXT_MESSAGE)
    columns = {
        "sentence": names.index("context" if "context" in names else "sentence"),
        "word": names.index("text" if "text" in names else "word"),
    }
    others = {"contextstart": "context_start", "name": "name", "keyword": "keyword"}
    return columns | {field: names.index(name) for name, field in others.items() if name in names}


def parse_annotation(cells: dict[str, Any], source: str, labelled: bool) -> Example:
    """Return the example in one row, or raise a `CorpusError`."""
    values = {field: _remove_formula_guard(cell) for field, cell in cells.items()}
    if number := re.fullmatch(r"\s*(\d+)(\.0)?\s*", str(values["sentence"])):
        # It is the sentence's number, unless the number is the word, as in the "2." of a list.
        if number[1] != parse_name(values["word"], "word"):
            raise CorpusError(MISSING_CONTEXT_MESSAGE)
        values["sentence"] = number[1]
    repaired = {field: _repair_mojibake(cell) for field, cell in values.items()}
    span = _get_span(values)
    # Mojibake may have been in the document itself, and then the offsets show it.
    if span and repaired != values and _match_at_span(span, repaired["sentence"], repaired["word"]):
        values = repaired
    sentence, word, span = _locate_word(
        parse_sentence(values["sentence"]), parse_word(values["word"]), values
    )
    senses = parse_senses(values.get("sense"), labelled)
    parsers = dict.fromkeys(["lemma", "pos", "name", "keyword"], parse_name)
    parsers |= dict.fromkeys(["document", "id"], parse_identifier)
    names = {
        field: None if is_null(values.get(field)) else parse(values[field], field)
        for field, parse in parsers.items()
    }
    keyword = names["keyword"] if _is_for_keyword(senses, names) else None
    if keyword and span and isinstance(sentence, str):
        span = _find_keyword(sentence, span[0], keyword) or span
        word, names = sentence[slice(*span)], names | {"lemma": keyword, "pos": None}
    lemma, pos = _resolve_lemma_and_pos(senses, names)
    if lemma and span and is_first_word_of(word, lemma):
        word = lemma.replace("_", " ")
    return Example(
        sentence,
        word,
        senses,
        span=span,
        lemma=lemma,
        pos=pos,
        document=names["document"],
        id=names["id"],
        source=source,
    )


def _remove_formula_guard(cell: object) -> object:
    """Return a cell without its formula guard. A spreadsheet converts "true" to a Boolean."""
    if isinstance(cell, bool):
        return str(cell).lower()
    return _FORMULA_GUARD.sub("", cell) if isinstance(cell, str) else cell


def _repair_mojibake(cell: object) -> object:
    """Return "café" for "cafÃ©", which a spreadsheet may make of UTF-8 with no byte-order mark."""
    if isinstance(cell, str) and not cell.isascii():
        with suppress(UnicodeError):
            return cell.translate(_WINDOWS_BYTES).encode("latin-1").decode()
    return cell


def _is_for_keyword(senses: Sequence[str], names: dict[str, str | None]) -> bool:
    """Return whether a multiword's row was corrected to a label for the keyword inside it."""
    lemma, keyword = names["lemma"] or "", names["keyword"] or ""
    if normalize_phrase(lemma).count(" ") <= normalize_phrase(keyword).count(" "):
        return False
    with suppress(CorpusError):
        if all(map(is_wordnet_label, canonicalize_labels(lemma, senses))):
            return False
    return names["name"] not in (None, *senses) or any(map(is_wordnet_label, senses))


def _find_keyword(sentence: str, start: int, keyword: str) -> Span | None:
    """Return the span of the first form of `keyword` in a sentence, from the offset `start`."""
    skeleton, size = make_skeleton(sentence), normalize_phrase(keyword).count(" ") + 1
    starts, ends = find_token_spans(skeleton, classify_characters(skeleton))
    spans = zip(starts.tolist(), ends[size - 1 :].tolist(), strict=False)
    return next(
        (s for s in spans if s[0] >= start and is_form_of(sentence[slice(*s)], keyword)), None
    )


def _resolve_lemma_and_pos(
    senses: Sequence[str], names: dict[str, str | None]
) -> tuple[str | None, str | None]:
    """Return the lemma and the tag. A correction overrules those of the model's answer."""
    is_custom = not any(map(is_wordnet_label, senses))
    row_lemma, pos = names["lemma"], names["pos"]
    if is_custom and senses and names["name"] not in (None, *senses):
        row_lemma, pos = names["keyword"] or row_lemma, None
    if row_lemma in ("TRUE", "FALSE"):  # a spreadsheet's spelling
        row_lemma = row_lemma.lower()
    lemma, pos = reconcile_lemma_and_pos(senses, row_lemma, pos)
    if row_lemma and not lemma and "_" in row_lemma:
        # A synset may be named after a synonym, and "turn" alone does not show "turn off".
        with suppress(CorpusError):
            if all(map(is_wordnet_label, canonicalize_labels(row_lemma, senses))):
                lemma = row_lemma
    return lemma, pos


def _get_span(values: dict[str, Any]) -> Span | None:
    """Return the row's span relative to its sentence, if it has one."""
    if is_null(values.get("start")) or is_null(values.get("end")):
        return None
    has_offset = not is_null(values.get("context_start"))
    offset = parse_index(values["context_start"], "context_start") if has_offset else 0
    return parse_index(values["start"], "start") - offset, parse_index(
        values["end"], "end"
    ) - offset


def _match_at_span(span: Span, sentence: object, word: object) -> Text | None:
    """Return the form of a sentence that has the word at `span`, if there is one."""
    start, end = span
    if start < 0 or not isinstance(sentence, str):
        return None
    for form in _iter_sentence_forms(sentence):
        found = form[start:end] if isinstance(form, str) else " ".join(form[start:end])
        if (
            end <= len(form)
            and found == found.strip()
            and _normalize_word(found) == _normalize_word(word)
        ):
            return form
    return None


def _normalize_word(word: object) -> list[str]:
    """Return a word without what a spreadsheet changes: "true" to "TRUE", or "1,000" to 1000."""
    return parse_name(word, "word").casefold().replace(",", "").split()


def _iter_sentence_forms(sentence: str) -> Iterator[Text]:
    """Yield each form that a cell may have had when its offsets were counted."""
    yield sentence
    yield tuple(token.replace("\u00a0", " ") for token in sentence.split(" "))  # a token list
    unix_form = sentence.replace("\r\n", "\n")  # saving or reading a table can change line breaks
    yield unix_form
    yield unix_form.replace("\n", "\r\n")


def _locate_word(
    sentence: Text, word: str, values: dict[str, Any]
) -> tuple[Text, str, Span | None]:
    """Return the sentence, the word as it is written there, and its span if the row gives one."""
    span = _get_span(values)
    if span is None or not isinstance(sentence, str):
        return sentence, word, span
    if form := _match_at_span(span, sentence, word):
        written = form[slice(*span)]
        return form, parse_word(written) if isinstance(written, str) else word, span
    if is_null(values.get("context_start")):
        return sentence, word, None
    # A spreadsheet can add or drop a leading apostrophe, and a user can correct a typo.
    pattern = r"\s+".join(map(re.escape, word.split()))
    matches = re.finditer(rf"(?<![^\W_]){pattern}(?![^\W_])", sentence, re.IGNORECASE)
    if nearest := min(matches, key=lambda match: abs(match.start() - span[0]), default=None):
        return sentence, word, nearest.span()
    raise CorpusError(
        f"{format_value(word)} is not in its context, {format_value(sentence)}; put it back"
    )
