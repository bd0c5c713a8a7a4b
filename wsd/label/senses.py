"""The senses on offer, their shortcut keys, and the validation of labels that a user types."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from wsd.corpus.cells import is_null, parse_label
from wsd.corpus.decoding import open_bytes
from wsd.corpus.glossary import read_glossary
from wsd.corpus.labels import is_sense_key
from wsd.display.escaping import is_csv_formula
from wsd.errors import CorpusError, UsageError
from wsd.label.backend import TargetWord
from wsd.label.records import SenseOption
from wsd.label.table import resolve_encoding

MAX_LABEL_LENGTH = 200  # characters
SHORTCUT_KEYS = tuple("1234567890abcdefghijklmopqtvwyz")  # the other letters are commands


def read_glossary_senses(word: TargetWord, path: str, encoding: str | None) -> list[SenseOption]:
    """Return the senses of `word` in a glossary, merged across the word's cases and inflections."""
    if encoding:
        with open_bytes(Path(path)) as stream:
            data = stream.read()
        is_binary = data.startswith((b"PK\x03\x04", b"PAR1"))  # a workbook or Parquet
        encoding = None if is_binary else resolve_encoding(data, encoding, path)
    entries = [e for e in read_glossary(path, encoding=encoding) if word.matches_name(e.word)]
    if not entries:
        raise UsageError(f"{path} has no senses of {word.name!r}: add some, or leave it out")
    if word.is_abbreviation:  # the entries for "us" are not senses of "US"
        entries = [entry for entry in entries if entry.word.startswith(word.name)] or entries
    senses: dict[str, SenseOption] = {}
    for entry in entries:
        try:
            label = normalize_label(entry.sense, word, senses)
        except (CorpusError, UsageError) as error:
            raise CorpusError(f"{entry.source}: {error}") from None
        sense = senses.setdefault(label, SenseOption(label, entry.sense))
        senses[label] = replace(sense, definition=sense.definition or entry.definition)
    return list(senses.values())


def normalize_label(text: str, word: TargetWord, known_labels: Collection[str]) -> str:
    """Return `text` as training will read it, or the known label that differs only in case."""
    if text in known_labels:
        return text
    label = parse_label(" ".join(text.split()))
    if is_null(label) or not label.isprintable() or len(label) > MAX_LABEL_LENGTH:
        raise UsageError(f"{text!r:.60} cannot be a sense: name it in a few words")
    if is_csv_formula(label):
        raise UsageError(f"a spreadsheet would run {label!r:.60}: start it with a letter")
    matches = (known for known in known_labels if known.casefold() == label.casefold())
    return word.resolve_sense_key(label) or next(matches, label)


def has_only_custom_labels(labels: Iterable[str]) -> bool:
    """Return whether there are non-empty labels, and none of them is a WordNet sense key."""
    return {is_sense_key(label) for label in labels if label} == {False}


def match_corpus_case(senses: Iterable[SenseOption], labels: Sequence[str]) -> list[SenseOption]:
    """Return `senses`, each with the corpus's spelling of a label that differs only in case."""
    spellings = {label.casefold(): label for label in reversed(labels)}
    return [
        sense
        if sense.label in labels or not (label := spellings.get(sense.label.casefold()))
        else replace(sense, label=label, name=label)
        for sense in senses
    ]


def assign_keys(
    previous_keys: Mapping[str, str], used_labels: Sequence[str], unused_labels: Sequence[str]
) -> dict[str, str]:
    """Return the shortcut key of each label, leaving existing assignments unchanged.

    A label that is no longer on offer keeps its key until a new label needs it. Once the keys
    run out, a label in use takes the key of the last unused one.

    >>> assign_keys({"fsh": "1", "music": "2"}, ["fish", "music"], ["voice"])
    {'fish': '1', 'music': '2', 'voice': '3'}
    """
    owners = {key: label for label, key in previous_keys.items() if key in SHORTCUT_KEYS}
    offered, unused = {*used_labels, *unused_labels}, set(unused_labels)
    for label in [*used_labels, *unused_labels]:
        if label not in owners.values():
            free_keys = [key for key in SHORTCUT_KEYS if owners.get(key) not in offered]
            if label not in unused:
                free_keys += [key for key in SHORTCUT_KEYS[::-1] if owners.get(key) in unused]
            if free_keys:
                owners[free_keys[0]] = label
    return {owners[key]: key for key in SHORTCUT_KEYS if key in owners}
