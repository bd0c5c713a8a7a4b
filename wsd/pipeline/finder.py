"""Finding the words and multiwords of running text that get a sense."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from wsd.arrays import (
    BoolArray,
    FloatArray,
    HashIndex,
    IntArray,
    encode_categories,
)
from wsd.errors import UsageError
from wsd.lexicon.lexemes import HAS_READINGS, ReadingTable
from wsd.lexicon.readings import (
    Form,
    FormResolver,
    Readings,
    hash_inflected_forms,
    make_reading_table,
)
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.filters import mark_addresses, mark_foreign_sentences
from wsd.pipeline.multiwords import (
    MIN_LINK_PROBABILITY,
    compute_link_probabilities,
    find_links,
    select_links,
)
from wsd.pipeline.tagging import weigh_words
from wsd.pipeline.targets import Targets, TargetWords
from wsd.pipeline.variants import Respelling, find_respellings
from wsd.text.doc import Doc
from wsd.text.tokenizer import normalize_phrase, normalize_token

MIN_CONFIDENCE = 0.5  # that some tokens must have to be taken for a word


class _Matches(NamedTuple):
    """Token ranges that may be words. `certainties` are P(the range is one whole word)."""

    starts: IntArray
    ends: IntArray
    readings: ReadingTable
    certainties: FloatArray
    rests: IntArray | None = None


def find_targets(
    resolver: FormResolver, features: DocFeatures, reach: int
) -> tuple[Targets, TargetWords]:
    """Return, in order, the targets in a `Doc`'s numbered sentences, and their words."""
    return _TargetFinder(resolver, features, reach).find_targets()


class _TargetFinder:
    """Claims one `Doc`'s tokens: custom multiwords, WordNet's, respellings, then single tokens."""

    def __init__(self, resolver: FormResolver, features: DocFeatures, reach: int) -> None:
        self._resolver, self._features, self._reach = resolver, features, reach
        self._doc, self._lexicon = features.doc, features.lexicon
        self._has_wordnet = resolver.dictionary.has_wordnet
        self._is_custom = np.zeros(len(self._doc.starts), bool)  # may start a custom word
        if resolver.dictionary.customs:
            self._is_custom = self._lexicon.lexemes.mark_forms(self._doc, resolver.custom_forms)
        self._is_free = self._doc.expand_to_tokens(self._doc.numbers >= 0)
        self._doubts = np.zeros(len(self._doc.starts))  # P(a token is in a rejected multiword)
        self._matches: list[_Matches] = []

    def find_targets(self) -> tuple[Targets, TargetWords]:
        doc = self._doc
        is_address, is_identifier = mark_addresses(doc, self._lexicon.stop_words, self._is_custom)
        self._is_free &= ~is_address
        if self._resolver.custom_multiword_sizes:
            self._claim_custom_multiwords()
        self._is_free &= ~is_identifier
        if self._has_wordnet:
            trie = self._lexicon.lexemes.multiwords
            if (is_foreign := mark_foreign_sentences(doc, trie, is_address | is_identifier)).any():
                self._is_free &= self._is_custom | ~doc.expand_to_tokens(is_foreign)
        respellings = (
            find_respellings(doc, self._lexicon.morphology) if self._lexicon.english else {}
        )
        if self._lexicon.english and (self._has_wordnet or self._resolver.custom_multiword_sizes):
            self._claim_links(respellings)
        respelled = self._claim_respellings(respellings)
        self._claim_single_tokens()

        starts, ends, readings, certainties, rests = self._merge_matches()
        targets = Targets.from_spans(doc, starts, ends, self._reach, rests)
        rows = starts.searchsorted(list(respelled)).tolist()
        words = weigh_words(
            self._features, targets, readings, dict(zip(rows, respelled.values(), strict=True))
        )
        # A block's first or last sentence is clipped if it outlasts the block's margin.
        offsets, spans = doc.starts.take(starts), doc.sentence_spans.take(targets.sentences, axis=0)
        is_inside = (offsets >= spans[:, 0]) & (offsets < spans[:, 1])
        kept = (is_inside & (words.confidences >= MIN_CONFIDENCE)).nonzero()[0]
        return targets.take(kept), words._replace(confidences=words.confidences * certainties).take(
            kept
        )

    def _merge_matches(self) -> _Matches:
        if len(self._matches) == 1:
            return self._matches[0]
        starts, ends, readings, certainties, rests = zip(*self._matches, strict=True)
        order = np.concatenate(starts).argsort(stable=True)
        all_rests = None
        if any(rest is not None for rest in rests):
            pairs = zip(starts, rests, strict=True)
            filled = [np.zeros((len(s), 2), np.int64) if r is None else r for s, r in pairs]
            all_rests = np.concatenate(filled).take(order, axis=0)
        return _Matches(
            np.concatenate(starts).take(order),
            np.concatenate(ends).take(order),
            ReadingTable.concatenate(readings).take(order),
            np.concatenate(certainties).take(order),
            all_rests,
        )

    def _mark_forced_case(self, starts: IntArray, ends: IntArray) -> Iterable[bool]:
        if not self._resolver.is_spelling_sensitive:
            return repeat(False)
        return Targets.from_spans(self._doc, starts, ends, self._reach).has_forced_case().tolist()

    def _add_resolved(self, spans: Sequence[tuple[int, int]], entries: Sequence[Readings]) -> None:
        if spans:
            starts, ends = np.array(spans).T
            self._matches.append(
                _Matches(starts, ends, make_reading_table(entries), np.ones(len(spans)))
            )

    def _claim_custom_multiwords(self) -> None:
        doc, resolver, candidates = self._doc, self._resolver, []
        firsts = (self._is_custom & self._is_free).nonzero()[0]
        for start, written in zip(firsts.tolist(), doc.get_texts(firsts), strict=True):
            bases = resolver.morphology.get_bases(normalize_token(written))
            sizes = {
                size for base in bases for size in resolver.custom_multiword_sizes.get(base, ())
            }
            spans = ((start, start + size) for size in sorted(sizes, reverse=True))
            candidates += [(s, e) for s, e in spans if doc.lexemes[s:e].all()]
        if not candidates:
            return
        claimed, entries = [], []
        for (start, end), is_forced in zip(
            candidates, self._mark_forced_case(*np.array(candidates).T), strict=False
        ):
            written = doc.join_tokens(start, end)
            is_custom = self._is_free[start] and resolver.is_custom(written, is_forced)
            if is_custom and (readings := resolver.in_text[Form(written, is_forced)]):
                self._is_free[start:end] = False
                claimed.append((start, end))
                entries.append(readings)
        self._add_resolved(claimed, entries)

    def _claim_links(self, respellings: dict[int, Respelling]) -> None:
        doc, trie = self._doc, self._lexicon.lexemes.multiwords
        assert trie
        links = find_links(trie, doc, self._is_free)
        if broken := [start for start, (end, *_) in respellings.items() if end > start + 1]:
            links = links.take(~np.isin(links.ends - 1, broken))
        if not len(links.starts):
            return
        probabilities = compute_link_probabilities(self._features, links)
        is_likely = probabilities > MIN_LINK_PROBABILITY
        is_listed = (
            is_likely & self._has_wordnet & (links.gaps == 0) & ~self._is_custom.take(links.starts)
        )
        is_unlisted = (
            is_likely & ~is_listed & (self._has_wordnet | self._is_custom.take(links.starts))
        )
        rows, resolved = is_unlisted.nonzero()[0], {}
        forced = self._mark_forced_case(links.starts.take(rows), links.ends.take(rows))
        for row, is_forced in zip(rows.tolist(), forced, strict=False):
            start, second, end, _ = (column.item(row) for column in links)
            written = f"{doc.get_text(start)} {doc.join_tokens(second, end)}"
            form = Form(written, tag="v") if second > start + 1 else Form(written, is_forced)
            if readings := self._resolver.in_text[form]:
                resolved[row] = readings._replace(no_sense_odds=0.0)
        is_eligible = is_listed.copy()
        is_eligible[list(resolved)] = True
        joined, self._doubts = select_links(links, probabilities, is_eligible, len(doc.starts))
        self._is_free[links.take(joined).list_tokens()[0]] = False
        certainties = probabilities * (1 - self._doubts.take(links.starts))
        if len(rows := joined[is_listed.take(joined)]):
            starts, _, ends, nodes = links.take(rows)
            self._matches.append(
                _Matches(starts, ends, trie.readings.take(nodes), certainties.take(rows))
            )
        if len(rows := joined[~is_listed.take(joined)]):
            starts, seconds, ends, _ = links.take(rows)
            table, is_split = (
                make_reading_table([resolved[row] for row in rows.tolist()]),
                seconds > starts + 1,
            )
            rests = np.array([seconds, ends]).T * is_split[:, None]
            ends = np.where(is_split, starts + 1, ends)
            self._matches.append(_Matches(starts, ends, table, certainties.take(rows), rests))

    def _claim_respellings(self, respellings: dict[int, Respelling]) -> dict[int, str]:
        """Return the single token that each respelled target stands for, by its first token."""
        claimed, entries, respelled = [], [], dict[int, str]()
        for start, (end, written, tag) in respellings.items():
            if not self._is_free[start:end].all():
                continue
            if readings := written and self._resolver.in_text[Form(written, tag=tag)]:
                claimed.append((start, end))
                entries.append(readings._replace(no_sense_odds=0.0) if " " in written else readings)
                respelled |= {} if " " in written else {start: written}
            if readings or self._has_wordnet:
                self._is_free[start:end] = False
        self._add_resolved(claimed, entries)
        return respelled

    def _claim_single_tokens(self) -> None:
        doc = self._doc
        has_readings = (doc.flags & HAS_READINGS).astype(bool) & self._has_wordnet
        needs_resolver = self._is_custom
        for column in (doc.tags, doc.long_forms):
            if column is not None:
                needs_resolver = needs_resolver | (has_readings & column.astype(bool))
        tokens = (self._is_free & has_readings & ~needs_resolver).nonzero()[0]
        readings = self._lexicon.lexemes.readings.take(doc.lexemes.take(tokens))
        self._matches.append(_Matches(tokens, tokens + 1, readings, 1 - self._doubts.take(tokens)))
        if not len(tokens := (self._is_free & needs_resolver).nonzero()[0]):
            return
        columns = (
            repeat("") if c is None else c.take(tokens).tolist() for c in (doc.tags, doc.long_forms)
        )
        forced = self._mark_forced_case(tokens, tokens + 1)
        forms, codes = encode_categories(zip(doc.get_texts(tokens), forced, *columns, strict=False))
        entries = list(map(self._resolver.in_text.__getitem__, forms))
        is_word = np.array(list(map(bool, entries)))
        tokens, codes = tokens[is_word.take(codes)], codes[is_word.take(codes)]
        table = make_reading_table(list(filter(None, entries))).take(
            (is_word.cumsum() - 1).take(codes)
        )
        self._matches.append(_Matches(tokens, tokens + 1, table, 1 - self._doubts.take(tokens)))


class WordFilter:
    """Selects some words in any inflection, and whatever else is written just as one of them is.

    So "saw" selects "saws" and the past tense of "see", but not "seen". A word that is only an
    inflection, such as "geese", stands for its lemma.

    in_multiwords: whether a multiword that contains one of the words is selected too.
    """

    def __init__(
        self, resolver: FormResolver, names: Iterable[str], *, in_multiwords: bool = False
    ) -> None:
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise UsageError(f"words must be a list of words, not {names!r:.60}")
        self._resolver, self._in_multiwords = resolver, in_multiwords
        dictionary, selected = resolver.dictionary, set[int]()
        self._written = dict[str, set[int]]()
        for name in names:
            words = resolver.look_up(name).words
            phrase = normalize_phrase(name)
            selected.update([w for w in words if dictionary.get_phrase(w) == phrase] or words)
            self._written.setdefault(phrase, set()).update(words)
        self._words = sorted(selected)
        self._senses = {sense for word in selected for sense in dictionary.get_senses(word)}
        self._phrases = {
            *self._written,
            *(f for w in selected for f in dictionary.get_listed_forms(w)),
        }
        self._first_forms = {phrase.partition(" ")[0] for phrase in self._phrases}
        hashes = (hash_inflected_forms(form, resolver.morphology) for form in self._first_forms)
        self._hashes = HashIndex(np.array(sorted(set[int]().union(*hashes)), np.int64))

    def select_sentences(self, doc: Doc, reach: int, extra_tokens: Sequence[int] = ()) -> Doc:
        """Return a `Doc` of the sentences that may have one of the words, with their contexts."""
        lexicon, get_bases = self._resolver.lexicon, self._resolver.morphology.get_bases
        is_match = lexicon.lexemes.mark_forms(doc, self._hashes)
        is_match[list(extra_tokens)] = True
        for start, (_, written, _) in find_respellings(doc, lexicon.morphology).items():
            is_match[start] |= not self._first_forms.isdisjoint(
                get_bases(normalize_phrase(written))
            )
        matching = np.unique(doc.find_sentences(is_match.nonzero()[0]))
        matching = matching[doc.numbers.take(matching) >= 0]
        steps = np.zeros(doc.sentence_count + 1, np.int64)
        np.add.at(steps, np.maximum(matching - reach, 0), 1)
        np.add.at(steps, np.minimum(matching + reach + 1, doc.sentence_count), -1)
        sentences = steps.cumsum().nonzero()[0]
        selection, _ = doc.select_sentences(sentences)
        selection.numbers[~np.isin(sentences, matching)] = -1
        return selection

    def mark_candidates(self, targets: Targets, words: TargetWords) -> BoolArray:
        """Return which targets are worth scoring."""
        candidates = [*self._words, *(word for some in self._written.values() for word in some)]
        is_candidate = (
            np.bincount(words.targets, np.isin(words.words, candidates), len(targets)) > 0
        )
        if self._in_multiwords:
            is_candidate |= targets.ends - targets.starts > 1
            is_candidate |= False if targets.rests is None else targets.rests[:, 0] > 0
        return is_candidate

    def mark_selected(self, targets: Targets, words: TargetWords, senses: IntArray) -> BoolArray:
        """Return which of the candidate targets are selected, given the sense that each has."""
        dictionary = self._resolver.dictionary
        keys, codes = encode_categories(zip(targets.get_texts(), senses.tolist(), strict=True))
        examples = np.zeros(len(keys), np.int64)
        examples[codes] = np.arange(len(codes))
        is_selected = []
        for (written, index), row in zip(keys, examples.tolist(), strict=True):
            sense, phrase = dictionary.senses[index], normalize_phrase(written)
            own_words = words.words[words.offsets[row] : words.offsets[row + 1]].tolist()
            is_selected.append(
                sense in self._senses
                or not self._written.get(phrase, set()).isdisjoint(own_words)
                or (self._in_multiwords and self._is_inside(phrase, normalize_phrase(sense.lemma)))
            )
        return np.array(is_selected, bool).take(codes)

    def _is_inside(self, phrase: str, lemma: str) -> bool:
        """Return whether a multiword has one of the words, as it is written or in its lemma."""
        return " " in lemma and any(
            f" {word}{suffix} " in f" {phrase} | {lemma} "
            for word in self._phrases
            for suffix in ("", "s", "es")
        )
