"""Turning a caller's queries into targets, with the words of one model that each may be."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from wsd.arrays import (
    IntArray,
    encode_categories,
)
from wsd.errors import TargetNotFoundError, WSDError
from wsd.lexicon.lexemes import ReadingTable
from wsd.lexicon.readings import FormResolver, Query, make_reading_table
from wsd.pipeline.layout import Queries
from wsd.pipeline.locator import Located, TargetLocator
from wsd.pipeline.targets import Targets
from wsd.pipeline.variants import (
    find_respellings,
    may_be_respelled,
)
from wsd.text.tokenizer import (
    normalize_phrase,
)


class Resolved(NamedTuple):
    """Located targets that are words of a model, as in `Located`, with their readings.

    respellings: by target, the one token that it stands for, if it is written otherwise.
    """

    targets: Targets
    rows: IntArray
    texts: list[Any]
    readings: ReadingTable
    respellings: dict[int, str]
    errors: dict[int, WSDError]


class TargetResolver:
    """Turns a caller's queries into targets, with the words of one model that each may be."""

    def __init__(self, resolver: FormResolver, reach: int) -> None:
        self._resolver = resolver
        accepts = self._accept_spelling if resolver.is_spelling_sensitive else None
        self._locator = TargetLocator(resolver.lexicon.lexemes, resolver.morphology, reach, accepts)

    def resolve(self, queries: Queries) -> Iterator[Resolved]:
        """Yield the targets of all the queries, a slice of bounded size at a time."""
        for located in self._locator.locate(queries):
            yield self._resolve_located(queries, located)

    def _resolve_located(self, queries: Queries, located: Located) -> Resolved:
        targets, rows, texts, written, _, variants, errors = located
        indices, nulls = rows.tolist(), list[Any]([None]) * len(rows)
        words, lemmas, tags = (
            nulls if column is None else list(map(column.__getitem__, indices))
            for column in (queries.words, queries.lemmas, queries.pos)
        )
        forced = (
            targets.has_forced_case().tolist()
            if self._resolver.is_spelling_sensitive
            else repeat(False)
        )
        long_forms = repeat("") if targets.long_forms is None else targets.long_forms.tolist()
        keys: list[Any] = list(zip(words, written, forced, lemmas, tags, long_forms, strict=False))
        respellings: dict[int, str] = {}
        for index, variant in variants.items():
            pos = tags[index] or ("v" if variant.rest else None)
            keys[index] = Query(words[index], variant.written, False, lemmas[index], pos)
            respellings |= {} if " " in variant.written else {index: variant.written}
        if any(map(may_be_respelled, set(words))):
            self._respell_queries(targets, keys, respellings)
        distinct, codes = encode_categories(keys)
        entries, failures = [], {}
        for code, key in enumerate(distinct):
            try:
                entries.append(self._resolver.queried[key])
            except WSDError as error:
                failures[code] = error
        if failures:
            is_valid = ~np.isin(np.arange(len(distinct)), list(failures))
            failed, kept = (~is_valid.take(codes)).nonzero()[0], is_valid.take(codes).nonzero()[0]
            errors |= {rows.item(index): failures[codes.item(index)] for index in failed.tolist()}
            respellings = {
                int(kept.searchsorted(i)): text
                for i, text in respellings.items()
                if is_valid[codes[i]]
            }
            targets = targets.take(kept)
            rows = rows.take(kept)
            texts = [texts[i] for i in kept.tolist()]
            codes = (is_valid.cumsum() - 1).take(codes.take(kept))
        readings = make_reading_table(entries)
        return Resolved(
            targets,
            rows,
            texts,
            readings if len(codes) == len(entries) else readings.take(codes),
            respellings,
            errors,
        )

    def _respell_queries(
        self, targets: Targets, keys: list[Any], respellings: dict[int, str]
    ) -> None:
        """Rewrite the queries for a word that is asked for as it is written there: "fishin"."""
        found = find_respellings(targets.doc, self._resolver.lexicon.morphology)
        for index in np.isin(targets.starts, list(found)).nonzero()[0].tolist() if found else ():
            (end, written, tag), query = found[targets.starts.item(index)], Query(*keys[index])
            is_as_written = normalize_phrase(query.word) == normalize_phrase(query.written)
            if not (
                written
                and end == targets.ends[index]
                and is_as_written
                and may_be_respelled(query.word)
            ):
                continue
            if not (query.lemma or (tag and query.pos) or self._resolver.is_custom(query.word)):
                keys[index] = Query(written, written, pos=query.pos or tag or None)
                respellings[index] = written.partition(" ")[0]

    def _accept_spelling(self, word: str, written: str, is_case_forced: bool) -> bool:
        """Return whether a match is spelled as the model's word must be: "US", and not "us"."""
        try:
            self._resolver.queried[Query(word, written, is_case_forced)]
        except TargetNotFoundError:
            return False
        except LookupError:  # the match that is chosen reports it
            pass
        return True
