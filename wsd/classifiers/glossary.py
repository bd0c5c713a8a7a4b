"""The scorers that need no example: a glossary's definitions, and a document's own."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import ClassVar, Self

import numpy as np

from wsd.arrays import FloatArray, IntArray, encode_categories, expand_ranges
from wsd.classifiers.base import Batch, FeatureContributions, Terms, TrainingSet, make_empty_array
from wsd.classifiers.candidates import normalize_log_scores
from wsd.classifiers.centroids import compute_part_products
from wsd.classifiers.counts import Bags, Cells, Counts, Entries
from wsd.classifiers.embeddings import extract_lemmas, normalize_vector
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.lexicon import Lexicon
from wsd.pipeline.context import Window
from wsd.text.tokenizer import hash_text, split_forms

# How a definition's own words are disambiguated: the weight of the rest of it, and of the prior.
_TOPIC_WEIGHT, _PRIOR_WEIGHT = 10.0, 0.5


@dataclass(frozen=True, eq=False)
class DefinitionScorer:
    """How far the context goes in a definition's direction, and how many words the two share.

    senses: those that a glossary listed, in order.
    vectors: (senses, size) their directions, if the language has vectors.
    words: 1 for each sense and each lemma of its label and its definition.
    """

    name: ClassVar[str] = "definitions"
    # These, and the weights above, were chosen on CoarseWSD's `train` files.
    terms: ClassVar[dict[str, float]] = {
        "definition topic": 14.0,
        "definition local": 14.0,
        "definition words": 1.0,
    }

    senses: IntArray = field(default_factory=make_empty_array)
    vectors: FloatArray = field(default_factory=make_empty_array)
    words: Counts = field(default_factory=Counts.make_empty)
    window: Window = field(default_factory=lambda: Window(neighbours=True))

    @staticmethod
    def is_applicable(dictionary: Dictionary) -> bool:
        return bool(dictionary.descriptions)

    def fit(self, data: TrainingSet) -> Self:
        dictionary, lexicon = data.dictionary, data.dictionary.lexicon
        senses = np.array(sorted(dictionary.descriptions))
        lemmas = {
            sense: [
                extract_lemmas(dictionary, text, word) for text in dictionary.descriptions[sense]
            ]
            for sense, word in zip(
                senses.tolist(), dictionary.get_words(senses).tolist(), strict=True
            )
        }
        pairs = [(sense, h) for sense, texts in lemmas.items() for h in _hash_lemmas(texts)]
        owners, hashes = np.array(pairs, np.int64).reshape(-1, 2).T
        entries = Entries(owners, hashes, np.ones(len(pairs)))
        counts = Counts.from_entries(
            dictionary.sense_offsets, np.zeros(dictionary.sense_count), entries
        )
        if not lexicon.embeddings.word_vectors:
            return replace(self, senses=senses, words=counts)
        # An unchanged definition keeps its vector, which the base's own embeddings produced.
        known = self._index_vectors()
        vectors = [
            known.get((data.base_senses.item(sense), _hash_lemmas(texts)))
            for sense, texts in lemmas.items()
        ]
        vectors = [
            _embed_definition(lexicon, texts) if vector is None else vector
            for vector, texts in zip(vectors, lemmas.values(), strict=True)
        ]
        return replace(self, senses=senses, vectors=np.array(vectors, np.float32), words=counts)

    def score_batch(self, batch: Batch, left_out: FloatArray | None = None) -> Terms:
        cells = self._find_shared_words(batch)
        candidates = batch.candidates
        contexts = batch.contexts
        values = np.zeros((len(self.terms), len(candidates)))
        values[2] = np.bincount(cells.candidates, cells.counts, len(candidates))
        is_recognized = np.bincount(cells.found.rows, minlength=len(batch)) > 0
        if space := batch.dictionary.lexicon.embeddings.word_vectors:
            # A context is measured from ordinary text, unless none of its content words is known.
            vectors, indices = contexts.vectors
            centred = vectors - vectors[:, space.parts[0]].any(axis=1)[:, None] * space.mean_context
            directions = self.get_vectors(batch.dictionary, candidates.senses).astype(np.float64)
            values[:2] = compute_part_products(
                space, directions, centred[indices.take(candidates.rows)]
            )
            is_recognized |= contexts.has_known_words
        return Terms(values, is_recognized)

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        cells = self._find_shared_words(batch)
        weights = cells.sum_features(cells.counts, coefficients[2].take(cells.candidates))
        tokens = cells.found.find_first_tokens(self.window, batch.contexts)
        output.add_tokens(cells.found.rows, "definition", tokens, weights)
        if batch.dictionary.lexicon.embeddings.word_vectors:
            vectors = self.get_vectors(batch.dictionary, batch.candidates.senses)
            output.add_directions(batch.candidates, vectors, coefficients[:2])

    def get_vectors(self, dictionary: Dictionary, senses: IntArray) -> FloatArray:
        """Return (senses, size): what the context vector is multiplied by."""
        rows = self.senses[:-1].searchsorted(senses)
        return self.vectors.take(rows, axis=0) * (self.senses.take(rows) == senses)[:, None]

    def _index_vectors(self) -> dict[tuple[int, frozenset[int]], FloatArray]:
        """Return each vector by its sense and the hashes of the lemmas that it was made from."""
        entries, hashes = self.words.get_entries(), defaultdict[int, set[int]](set)
        for sense, feature in zip(entries.senses.tolist(), entries.features.tolist(), strict=True):
            hashes[sense].add(feature)
        pairs = zip(self.senses.tolist(), self.vectors, strict=True)
        return {(sense, frozenset(hashes[sense])): vector for sense, vector in pairs}

    def _find_shared_words(self, batch: Batch) -> Cells:
        bags = Bags.from_window(self.window, batch.contexts).drop_duplicates()
        return self.words.look_up(bags, batch.candidates)


def _hash_lemmas(texts: list[list[str]]) -> frozenset[int]:
    return frozenset(map(hash_text, chain.from_iterable(texts)))


def _embed_definition(lexicon: Lexicon, texts: list[list[str]]) -> FloatArray:
    """Return the direction of a label and a definition, given the lemmas of each.

    It is halfway between what those words say as a context, and what their senses predict of their
    own contexts. Only the second knows what stands beside a word.
    """
    space, (topic, _) = lexicon.word_vectors, lexicon.word_vectors.parts
    as_context, as_senses = np.zeros((2, len(space.mean_context)))
    for lemmas in filter(None, texts):
        topics = space.topics[space.find_lemma_rows(lemmas)].astype(np.float64)
        context = normalize_vector(topics.sum(axis=0))
        as_context[topic] += context
        vectors = [
            _embed_senses(lexicon, *pair, context) for pair in zip(lemmas, topics, strict=True)
        ]
        as_senses += _normalize_by_topic(np.sum(vectors, axis=0), topic)
    direction = _normalize_by_topic(as_senses, topic)
    direction[topic] = normalize_vector(direction[topic] + normalize_vector(as_context[topic]))
    return direction


def _embed_senses(
    lexicon: Lexicon, lemma: str, word_topic: FloatArray, context: FloatArray
) -> FloatArray:
    """Return the mean vector of a lemma's likely senses, at the length of its own topic vector."""
    space, table, english = lexicon.word_vectors, lexicon.embeddings.sense_vectors, lexicon.english
    assert english
    senses = [sense for sense in english.find_senses(lemma) if table and table.rows[sense]]
    if not (table and senses):  # a word with one sense has no vector for it
        return np.pad(word_topic, (0, len(space.mean_context) - len(word_topic)))
    topic = space.parts[0]
    vectors = _normalize_by_topic(table.vectors[table.rows[senses]].astype(np.float64), topic)
    log_priors = np.log(english.inventory.tag_counts[senses] + 1.0)
    scores = _TOPIC_WEIGHT * vectors[:, topic] @ context + _PRIOR_WEIGHT * log_priors
    return np.exp(normalize_log_scores(scores)) @ vectors * np.linalg.norm(word_topic)


def _normalize_by_topic(vectors: FloatArray, topic: slice) -> FloatArray:
    """Return vectors scaled so that their topic parts have unit length, unless those are zero."""
    return vectors / (np.linalg.norm(vectors[..., topic], axis=-1, keepdims=True) + 1e-9)


@dataclass(frozen=True, eq=False)
class AcronymScorer:
    """1 for the sense whose label or definition is most like the document's long form.

    stem_length: how many letters of each word are compared, so "ultrasonography" is "ultrasound".
    min_overlap: the share of their words that the two must have in common. Both were set by hand.
    """

    name: ClassVar[str] = "acronyms"
    terms: ClassVar[dict[str, float]] = {"spelled out": 12.0}  # enough to outweigh any context

    stem_length: int = 4
    min_overlap: float = 0.5

    @staticmethod
    def is_applicable(dictionary: Dictionary) -> bool:
        return bool(dictionary.abbreviations)

    def fit(self, data: TrainingSet) -> Self:
        return self

    def score_batch(self, batch: Batch, left_out: FloatArray | None = None) -> Terms:
        dictionary = batch.dictionary
        candidates = batch.candidates
        long_forms = batch.contexts.targets.long_forms
        values = np.zeros(len(candidates))
        if long_forms is not None:
            pairs, codes = encode_categories(
                zip(candidates.words.tolist(), long_forms, strict=True)
            )
            by_pair = [self._match_senses(dictionary, word, long_form) for word, long_form in pairs]
            sizes = np.array(list(map(len, by_pair)))
            indices, _ = expand_ranges((sizes.cumsum() - sizes).take(codes), candidates.sizes)
            values[:] = np.concatenate(by_pair).take(indices)
        return Terms(values[None], candidates.sum_rows(values) > 0)

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        weights = batch.candidates.sum_rows((coefficients * self.score_batch(batch).values)[0])
        targets = batch.contexts.targets.take(rows := weights.nonzero()[0])
        if targets.long_forms is not None:
            texts = list(
                map("{} ({})".format, targets.long_forms, targets.get_texts(), strict=True)
            )
            output.add_texts(rows, "spelled out", texts, weights.take(rows))

    def _match_senses(self, dictionary: Dictionary, word: int, long_form: str) -> FloatArray:
        senses = dictionary.get_sense_indices(word)
        if not (long_form and word in dictionary.abbreviations):
            return np.zeros(len(senses))
        overlaps = np.array(
            [self._compute_overlap(dictionary, sense, long_form) for sense in senses]
        )
        return overlaps >= max(self.min_overlap, overlaps.max())

    def _compute_overlap(self, dictionary: Dictionary, sense: int, long_form: str) -> float:
        """Return the Jaccard index of the stems of a long form and of a label or a definition.

        A whole word counts a little more, which breaks a tie between two labels that are close.
        """

        def split_words(text: str) -> set[str]:
            return set(filter(str.isalnum, split_forms(text))) - dictionary.lexicon.stop_words

        long_words, best = split_words(long_form), 0.0
        for text in dictionary.describe_sense(sense):
            words = split_words(text.partition(",")[0].partition(";")[0])
            first, second = ({w[: self.stem_length] for w in some} for some in (words, long_words))
            best = max(
                best,
                len(first & second) / max(1, len(first | second)) + len(words & long_words) / 100,
            )
        return best
