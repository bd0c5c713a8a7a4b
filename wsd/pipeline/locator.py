"""Finding where a given word stands in each of some sentences."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from wsd.arrays import (
    BoolArray,
    Cache,
    HashIndex,
    IntArray,
    compute_offsets,
    expand_ranges,
)
from wsd.errors import TargetNotFoundError, WSDError
from wsd.lexicon.lexemes import IS_WORD, LexemeTable
from wsd.lexicon.morphology import AnyMorphology
from wsd.lexicon.readings import hash_inflected_forms
from wsd.pipeline.layout import Layout, Queries, iter_layouts
from wsd.pipeline.targets import Targets
from wsd.pipeline.variants import (
    Respelling,
    VariantMatch,
    find_respellings,
    find_variants,
)
from wsd.text.acronyms import find_definitions, mark_acronyms, resolve_acronyms
from wsd.text.doc import CONTEXT_SENTENCES
from wsd.text.tokenizer import (
    HASH_BITS,
    has_inner_capitals,
    hash_text,
    normalize_phrase,
    normalize_token,
    quote_excerpt,
    strip_accents,
    tokenize,
)

# How good a match is, from the best. `occurrence` counts matches in this order.
_SAME_CASE, _ACRONYM_PLURAL, _SAME_FORM, _INFLECTED, _OFTEN_ANOTHER_WORD, _NO_MATCH = range(6)
# In a language that has no rules here, two forms of a word share this many letters at least, and
# this many letters of the word may differ.
_MIN_STEM_LENGTH, _MAX_SUFFIX_LENGTH = 3, 2
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


class Located(NamedTuple):
    """Where the words of a slice of some queries are.

    rows: (targets,) the index of each query whose word was found, among all the queries.
    texts: for each target, the caller's sentence as a string or a tuple of tokens.
    written: for each target, its tokens with one space between them, as a dictionary has them.
    is_ambiguous: (targets,) whether other matches were as good, with nothing to say which is meant.
    variants: by target, the matches that are split or respelled.
    errors: by query, why its word was not found.
    """

    targets: Targets
    rows: IntArray
    texts: list[Any]
    written: list[str]
    is_ambiguous: BoolArray
    variants: dict[int, VariantMatch]
    errors: dict[int, WSDError]


class TargetLocator:
    """Locates words by their spelling. It keeps only caches, so threads may share it.

    accepts: whether some (word, written, is_case_forced) can match, where a model knows more.
    """

    def __init__(
        self,
        lexemes: LexemeTable,
        morphology: AnyMorphology,
        reach: int = CONTEXT_SENTENCES,
        accepts: Callable[[str, str, bool], bool] | None = None,
    ) -> None:
        self.lexemes = lexemes
        self.morphology = morphology
        self.reach = reach
        self.accepts = accepts
        self.ranks = Cache(self._rank_match, max_size=100_000)
        self.is_plain_form = Cache(self._check_plain_form, max_size=100_000)
        self.exact_hashes = Cache[str, list[int]](lambda word: [hash_text(_get_first_form(word))])
        self.plain_hashes = Cache[str, int](  # -1, which no form has, unless the word is a form
            lambda word: hash_text(word) if normalize_phrase(word) == word else -1
        )
        self.inflected_hashes = Cache[str, list[int]](
            lambda word: list(hash_inflected_forms(_get_first_form(word), morphology)), 20_000
        )

    def locate(self, queries: Queries) -> Iterator[Located]:
        """Yield the matches of all the queries, a slice of bounded size at a time."""
        for layout in iter_layouts(queries, self.lexemes, self.reach):
            yield _Search(self, layout).run()

    def _rank_match(self, key: tuple[str, str, bool]) -> int:
        word, written, is_case_forced = key
        phrase = normalize_phrase(word)
        form = normalize_phrase(written)
        get_bases = self.morphology.get_bases
        expected, actual = phrase.split(" "), form.split(" ")
        if phrase != form and (
            len(expected) != len(actual)
            or any(
                get_bases(a).isdisjoint(get_bases(b)) for a, b in zip(expected, actual, strict=True)
            )
        ):
            return _NO_MATCH
        if self.accepts and not self.accepts(word, written, is_case_forced):
            return _NO_MATCH
        if word != word.lower():
            if written == (spelling := " ".join(tokenize(word))):
                return _SAME_CASE
            if has_inner_capitals(word) and written == f"{spelling}s":
                return _ACRONYM_PLURAL
        if form == phrase:
            return _SAME_FORM
        # "wound" is more often a word of its own than a form of "wind", so "winds" ranks higher.
        is_usual = self.morphology.compute_lemma_share(form, get_bases(phrase)) >= 0.5
        return _INFLECTED if is_usual else _OFTEN_ANOTHER_WORD

    def _check_plain_form(self, key: tuple[str, str]) -> bool:
        word, written = key
        return written == word or normalize_phrase(word) in self.morphology.get_bases(
            normalize_phrase(written)
        )


def _get_first_form(word: str) -> str:
    return normalize_phrase(word).partition(" ")[0]


class _Matches(NamedTuple):
    """The matches of some searches, sorted by search and then from the best, in CSR form."""

    offsets: IntArray
    starts: IntArray
    ends: IntArray
    ranks: IntArray


class _Search:
    """Locates the words of one layout."""

    def __init__(self, locator: TargetLocator, layout: Layout) -> None:
        self._locator, self._layout, self._doc = locator, layout, layout.doc
        self._queries, self._morphology = layout.queries, locator.morphology
        self._spans = np.zeros((2, len(layout.rows)), np.int64)  # zeros until the word is found
        self._is_ambiguous = np.zeros(len(layout.rows), bool)
        self._variants: dict[int, VariantMatch] = {}
        self._errors = dict(layout.errors)
        self._variant_cache: dict[tuple[int, str], list[VariantMatch]] = {}

    def run(self) -> Located:
        layout, rows = self._layout, np.arange(len(self._layout.rows))
        if layout.spans is not None:
            has_span = layout.spans[:, 0] >= 0
            self._locate_at_spans(has_span.nonzero()[0])
            rows = (~has_span).nonzero()[0]
        elif self._has_text_per_row() and not self._locator.accepts:
            rows = self._locate_sole_matches()
        if len(rows):
            rows = self._locate_by_spelling(rows, is_exact=True)
        if len(rows):
            self._locate_by_spelling(rows, is_exact=False)
        found = self._spans[0].nonzero()[0]
        targets = self._make_targets(found, *self._spans.take(found, axis=1))
        written, variants = targets.get_texts(), {}
        if self._variants:
            variants = dict(
                zip(
                    found.searchsorted(list(self._variants)).tolist(),
                    self._variants.values(),
                    strict=True,
                )
            )
            rests = np.zeros((len(found), 2), np.int64)
            for index, variant in variants.items():
                written[index], rests[index] = variant.written, variant.rest or 0
            targets = replace(targets, rests=rests)
        texts = list(map(layout.texts.__getitem__, layout.own_texts.take(found).tolist()))
        is_ambiguous = self._is_ambiguous.take(found)
        targets = self._add_long_forms(targets, found)
        return Located(
            targets, layout.rows.take(found), texts, written, is_ambiguous, variants, self._errors
        )

    def _make_targets(self, rows: IntArray, starts: IntArray, ends: IntArray) -> Targets:
        sentences, reach = self._doc.find_sentences(starts), self._locator.reach
        firsts, lasts = self._layout.sentence_limits.take(rows, axis=1)
        context = np.maximum(sentences - reach, firsts), np.minimum(sentences + (reach + 1), lasts)
        return Targets(self._doc, starts, ends, sentences, *context)

    def _add_long_forms(self, targets: Targets, rows: IntArray) -> Targets:
        doc = self._doc
        if "(" not in doc.text and "[" not in doc.text:
            return targets
        is_acronym = mark_acronyms(doc, targets.starts) & (targets.ends - targets.starts == 1)
        if not len(acronyms := is_acronym.nonzero()[0]):
            return targets
        min_offsets = doc.sentence_spans[
            self._layout.sentence_limits[0].take(rows.take(acronyms)), 0
        ]
        long_forms = np.full(len(targets), "", object)
        tokens = targets.starts.take(acronyms)
        long_forms[acronyms] = resolve_acronyms(
            doc, tokens, min_offsets, find_definitions(doc.text)
        )
        return replace(targets, long_forms=long_forms)

    def _reject(self, row: int, error: WSDError) -> None:
        self._errors[self._layout.rows.item(row)] = error

    def _has_text_per_row(self) -> bool:
        has_neighbours = self._queries.before is not None or self._queries.after is not None
        return not has_neighbours and len(self._layout.texts) == len(self._layout.rows) > 0

    def _locate_sole_matches(self) -> IntArray:
        """Locate each lower-case word whose form occurs once in its text. Return the other rows.

        This is the usual case, and it needs no ranking. Each row must have a text of its own.
        """
        doc, layout = self._doc, self._layout
        hashes = np.array(list(map(self._locator.plain_hashes.__getitem__, layout.words)), np.int64)
        rows = doc.expand_to_tokens(layout.own_texts.argsort().take(doc.documents))
        tokens = (doc.forms == hashes.take(layout.word_codes).take(rows)).nonzero()[0]
        rows = rows.take(tokens)
        is_sole = (np.bincount(rows, minlength=len(layout.rows)) == 1) & (layout.occurrences <= 0)
        self._spans[0, rows] = tokens
        self._spans[0] *= is_sole
        self._spans[1] = self._spans[0] + 1
        return (~is_sole).nonzero()[0]

    def _locate_by_spelling(self, rows: IntArray, *, is_exact: bool) -> IntArray:
        """Choose each row's match, and return the rows that the exact spellings cannot decide."""
        layout = self._layout
        occurrences = layout.occurrences.take(rows)
        searches, inverse = rows, np.arange(len(rows))
        if len(layout.texts) < len(layout.rows):  # rows that share a text and a word share a search
            keys = layout.own_texts.take(rows) * len(layout.words) + layout.word_codes.take(rows)
            _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
            searches = rows.take(firsts)
        matches = self._find_matches(searches, is_exact=is_exact)
        firsts, lasts = matches.offsets.take(inverse), matches.offsets.take(inverse + 1)
        chosen = firsts + np.maximum(occurrences, 0)
        ranks = np.append(matches.ranks, [_NO_MATCH] * 2)
        is_found = chosen < lasts
        if is_exact:
            best = np.array(
                [_SAME_FORM if word == word.lower() else _SAME_CASE for word in layout.words]
            )
            is_found &= ranks.take(chosen, mode="clip") <= best.take(layout.word_codes.take(rows))
        found, chosen = rows[is_found], chosen[is_found]
        self._spans[:, found] = matches.starts.take(chosen), matches.ends.take(chosen)
        has_tie = (ranks.take(chosen) == ranks.take(chosen + 1)) & (chosen + 1 < lasts[is_found])
        self._is_ambiguous[found] = has_tie & (occurrences[is_found] < 0)
        for index in () if is_exact else (~is_found).nonzero()[0].tolist():
            self._locate_variant(
                rows.item(index), occurrences.item(index), int(lasts[index] - firsts[index])
            )
        return rows[~is_found]

    def _find_matches(self, rows: IntArray, *, is_exact: bool) -> _Matches:
        """Return the matches of each row's word in its own text."""
        doc, layout, locator = self._doc, self._layout, self._locator
        owners, starts = self._find_first_tokens(rows, is_exact=is_exact)
        codes = layout.word_codes.take(rows.take(owners))
        sizes = np.array([normalize_phrase(word).count(" ") + 1 for word in layout.words])
        ends = starts + 1
        if sizes.max() > 1:  # a multiword may have a stop in it, and so cross a sentence's blanks
            tokens = doc.lexemes.nonzero()[0]
            ends = tokens.take(tokens.searchsorted(starts) + sizes.take(codes) - 1, mode="clip") + 1
            limits = layout.token_offsets.take(layout.own_texts.take(rows.take(owners)) + 1)
            ends = np.where(ends <= limits, ends, starts + 1)
        targets = self._make_targets(rows.take(owners), starts, ends)
        forced = targets.has_forced_case().tolist() if locator.accepts else repeat(False)
        keys = zip(
            map(layout.words.__getitem__, codes.tolist()), targets.get_texts(), forced, strict=False
        )
        ranks = np.fromiter(map(locator.ranks.__getitem__, keys), np.int64, len(starts))
        order = np.lexsort((starts, ranks, owners))
        order = order[ranks.take(order) < _NO_MATCH]
        offsets = owners.take(order).searchsorted(np.arange(len(rows) + 1))
        return _Matches(offsets, starts.take(order), ends.take(order), ranks.take(order))

    def _find_first_tokens(self, rows: IntArray, *, is_exact: bool) -> tuple[IntArray, IntArray]:
        """Return pairs of an index into `rows` and a token that may start that row's word."""
        doc, layout, locator = self._doc, self._layout, self._locator
        codes, texts = layout.word_codes.take(rows), layout.own_texts.take(rows)
        if is_exact:
            forms, searches = doc.forms, np.arange(len(rows))
            hashes = np.array([locator.exact_hashes[word][0] for word in layout.words])
            expected = hashes.take(codes)
        else:
            forms = locator.lexemes.get_unaccented_forms(doc)
            distinct, codes = np.unique(codes, return_inverse=True)
            by_word = [locator.inflected_hashes[layout.words[code]] for code in distinct.tolist()]
            hashes = np.fromiter(chain.from_iterable(by_word), np.int64)
            offsets = compute_offsets(list(map(len, by_word)))
            indices, searches = expand_ranges(offsets.take(codes), np.diff(offsets).take(codes))
            expected = hashes.take(indices)
        is_candidate = (
            forms == hashes[0]
            if len(hashes) == 1
            else HashIndex(np.unique(hashes)).find_keys(forms)[1]
        )
        tokens = is_candidate.nonzero()[0]
        keys = doc.documents.take(doc.find_sentences(tokens)) << HASH_BITS | forms.take(tokens)
        order, expected = keys.argsort(stable=True), texts.take(searches) << HASH_BITS | expected
        keys = keys.take(order)
        firsts = keys.searchsorted(expected)
        indices, owners = expand_ranges(firsts, keys.searchsorted(expected, "right") - firsts)
        return searches.take(owners), tokens.take(order.take(indices))

    def _locate_variant(self, row: int, occurrence: int, match_count: int) -> None:
        """Choose among the split and respelled matches, which count after all the others."""
        variants, index = self._find_variants(row), max(occurrence, 0) - match_count
        if index < len(variants):
            self._set_variant(row, variants[index])
            self._is_ambiguous[row] = occurrence < 0 and len(variants) > 1
            return
        word, text = self._get_word(row), self._layout.texts[self._layout.own_texts.item(row)]
        if count := match_count + len(variants):
            problem = (
                f"{quote_excerpt(text)} has no occurrence {occurrence} of {word!r}: "
                f"they count from 0, and the last is {count - 1}"
            )
        elif _UNSPACED_SCRIPT.search(word) and word in "".join(text):
            problem = (
                f"{word!r:.60} is not a whole token of {quote_excerpt(text)}: for a script that "
                "has no spaces, segment the sentence into words, and pass the list of tokens"
            )
        else:
            problem = (
                f"{word!r:.60} does not occur in {quote_excerpt(text)}: "
                "give a word of that sentence"
            )
        self._reject(row, TargetNotFoundError(problem))

    def _set_variant(self, row: int, variant: VariantMatch) -> None:
        self._spans[:, row], self._variants[row] = variant[:2], variant

    def _get_word(self, row: int) -> str:
        return self._layout.words[self._layout.word_codes.item(row)]

    @cached_property
    def _respellings(self) -> tuple[IntArray, list[tuple[int, Respelling]]]:
        respellings = find_respellings(self._doc, self._morphology)
        return np.array(list(respellings), np.int64), list(respellings.items())

    def _find_variants(self, row: int) -> list[VariantMatch]:
        doc, word, text = self._doc, self._get_word(row), self._layout.own_texts.item(row)
        if (variants := self._variant_cache.get((text, word))) is None:
            first, last = self._layout.token_offsets[text : text + 2].tolist()
            starts, respellings = self._respellings
            respellings = respellings[slice(*starts.searchsorted([first, last]))]
            size, tokens = normalize_phrase(word).count(" ") + 1, []
            if size > 1:
                is_first = np.isin(doc.forms[first:last], self._locator.inflected_hashes[word])
                tokens = (first + is_first.nonzero()[0]).tolist()
            variants = self._variant_cache[text, word] = [
                variant
                for variant in find_variants(doc, word, self._morphology, respellings, tokens)
                if not self._is_plain_match(word, variant.start, size)
            ]
        return variants

    def _is_plain_match(self, word: str, start: int, size: int) -> bool:
        get_bases, end = self._morphology.get_bases, min(start + size, len(self._doc.starts))
        forms = map(normalize_token, map(self._doc.get_text, range(start, end)))
        pairs = zip(normalize_phrase(word).split(" "), forms, strict=False)
        return not any(get_bases(expected).isdisjoint(get_bases(form)) for expected, form in pairs)

    def _locate_at_spans(self, rows: IntArray) -> None:
        doc, layout = self._doc, self._layout
        assert layout.spans is not None
        first_offsets, last_offsets = layout.spans.take(rows, axis=0).T
        starts = doc.ends.searchsorted(first_offsets, "right").clip(max=len(doc.starts) - 1)
        ends = np.maximum(doc.starts.searchsorted(last_offsets), starts)
        cuts_start = (doc.starts.take(starts) < first_offsets) & (
            doc.flags.take(starts) & IS_WORD > 0
        )
        cuts_end = (doc.ends.take(ends - 1) > last_offsets) & (
            doc.flags.take(ends - 1) & IS_WORD > 0
        )
        words = map(layout.words.__getitem__, layout.word_codes.take(rows).tolist())
        keys = zip(words, self._make_targets(rows, starts, ends).get_texts(), strict=True)
        is_plain = np.fromiter(map(self._locator.is_plain_form.__getitem__, keys), bool, len(rows))
        is_plain &= (starts < ends) & ~cuts_start & ~cuts_end
        self._spans[:, rows[is_plain]] = starts[is_plain], ends[is_plain]
        for index in (~is_plain).nonzero()[0].tolist():
            row, start, end = rows.item(index), starts.item(index), ends.item(index)
            covered = doc.text[first_offsets[index] : last_offsets[index]]
            # A span over the stem of an inflected form is what a search for the word gives.
            is_stem = normalize_phrase(covered) == normalize_phrase(self._get_word(row))
            cuts_token = cuts_start[index] or (cuts_end[index] and not is_stem)
            if start == end:
                self._reject(row, layout.make_empty_span_error(row))
            elif cuts_token or not self._locate_in_span(row, start, end):
                self._reject(
                    row,
                    self._make_span_error(
                        row, covered if cuts_token else doc.join_tokens(start, end)
                    ),
                )

    def _locate_in_span(self, row: int, start: int, end: int) -> bool:
        """Find a row's word in some tokens that are not simply a form of it."""
        doc, word, lemmas = self._doc, self._get_word(row), self._queries.lemmas
        phrase, written = normalize_phrase(word), doc.join_tokens(start, end)
        bases = self._morphology.get_bases(normalize_phrase(written))
        for variant in self._find_variants(row) if phrase not in bases else ():
            if variant.start == start and end in (variant.end, *(variant.rest or ())[1:]):
                self._set_variant(row, variant)
                return True
        # A row whose word is its lemma vouches for any form, however irregular.
        lemma = lemmas[self._layout.rows.item(row)] if lemmas is not None else None
        if phrase in bases or (
            isinstance(lemma, str) and lemma and normalize_phrase(lemma) in (phrase, *bases)
        ):
            self._spans[:, row] = start, end
            return True
        expected, tokens = phrase.split(" "), [t for t in range(start, end) if doc.lexemes.item(t)]
        forms = [normalize_token(doc.get_text(token)) for token in tokens]
        # The span may include punctuation, or the rest of one item of a token list.
        items = None if doc.items is None or doc.items.item(start) < 0 else doc.items
        for first in range(len(tokens) - len(expected) + 1):
            last = first + len(expected)
            edges = [tokens[first], tokens[last - 1]]
            is_one_item = items is not None and np.array_equal(
                items[edges], items[[start, end - 1]]
            )
            fills_span = is_one_item or not any(map(str.isalnum, forms[:first] + forms[last:]))
            if fills_span and all(map(self._may_inflect, expected, forms[first:last], strict=True)):
                self._spans[:, row] = edges[0], edges[1] + 1
                return True
        return False

    def _may_inflect(self, word: str, form: str) -> bool:
        morphology = self._morphology
        if not morphology.get_bases(word).isdisjoint(morphology.get_bases(form)):
            return True
        if morphology.is_known(word) and morphology.is_known(form):
            return False
        stem = strip_accents(word)[: max(_MIN_STEM_LENGTH, len(word) - _MAX_SUFFIX_LENGTH)]
        return len(stem) >= _MIN_STEM_LENGTH and strip_accents(form).startswith(stem)

    def _make_span_error(self, row: int, covered: str) -> TargetNotFoundError:
        word, text = self._get_word(row), self._layout.texts[self._layout.own_texts.item(row)]
        unit = "characters" if isinstance(text, str) else "tokens"
        fix = f"count it in {unit} from 0, or give the lemma if that is a form of the word"
        if _UNSPACED_SCRIPT.search(word) and word in covered:
            fix = (
                "for a script that has no spaces, segment the sentence, and pass the list of tokens"
            )
            return TargetNotFoundError(
                f"{word!r:.60} is not a whole token of {quote_excerpt(text)}: {fix}"
            )
        return TargetNotFoundError(
            f"the span covers {quote_excerpt(covered)}, not {word!r:.60}: {fix}"
        )
