"""What classifiers and their scorers are given, and what they return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wsd.arrays import BoolArray, FloatArray, IntArray, encode_categories, find_run_starts
from wsd.classifiers.candidates import Candidates, sum_runs
from wsd.classifiers.counts import Entries, Labels
from wsd.lexicon.dictionary import Dictionary
from wsd.pipeline.context import Contexts, Window
from wsd.pipeline.targets import Targets

# The kinds of evidence in an explanation.
KINDS = (
    "prior",
    "word",
    "pattern",
    "form",
    "definition",
    "spelled out",
    "absent",
    "part of speech",
)
PRIOR_TEXT = "before any context"


@dataclass(frozen=True, eq=False)
class Batch:
    """Contexts to score. Each row is taken as one word, whose senses are its candidates."""

    dictionary: Dictionary
    contexts: Contexts
    candidates: Candidates

    @classmethod
    def from_words(cls, dictionary: Dictionary, contexts: Contexts, words: IntArray) -> Batch:
        """Return the batch in which each row is the word with this index."""
        return cls(dictionary, contexts, Candidates.from_words(words, dictionary.sense_offsets))

    def __len__(self) -> int:
        return len(self.candidates.words)

    def take(self, rows: IntArray) -> Batch:
        """Return some of the rows."""
        return Batch.from_words(
            self.dictionary, self.contexts.take(rows), self.candidates.words[rows]
        )


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Labelled targets to learn from. Iterating yields their contexts a batch at a time.

    base_senses: (senses,) the index that each sense has in the model that is added to, or -1.
    extra_words: words that are being trained although they may have no examples, as a glossary's.
    pseudo_labelled: unlabelled text, with the model's own posteriors as soft labels.
    """

    dictionary: Dictionary
    base_senses: IntArray
    batches: list[tuple[Targets, Labels]]
    extra_words: Sequence[int] = ()
    pseudo_labelled: Sequence[tuple[Targets, Labels]] = ()

    def __iter__(self) -> Iterator[tuple[Contexts, Labels]]:
        lexicon = self.dictionary.lexicon
        return (
            (Contexts.from_targets(lexicon, targets), labels) for targets, labels in self.batches
        )

    def iter_senses(self, senses: IntArray) -> Iterator[tuple[Contexts, IntArray, FloatArray]]:
        """Yield the examples of some sorted senses, with their indices among those and weights."""
        is_included = np.zeros(self.dictionary.sense_count, bool)
        is_included[senses] = True
        for targets, labels in self.batches:
            if len(rows := is_included.take(labels.senses).nonzero()[0]):
                contexts = Contexts.from_targets(
                    self.dictionary.lexicon, targets.take(rows).compact()
                )
                yield contexts, senses.searchsorted(labels.senses[rows]), labels.weights[rows]

    def sum_context_vectors(self, senses: IntArray) -> FloatArray:
        """Return the weighted sum of the context vectors of each sorted sense's examples."""
        sums = np.zeros((len(senses), len(self.dictionary.lexicon.word_vectors.mean_context)))
        for contexts, indices, weights in self.iter_senses(senses):
            (vectors, vector_indices), order = contexts.vectors, indices.argsort(stable=True)
            weighted = vectors.take(vector_indices.take(order), axis=0).astype(np.float64)
            weighted *= weights.take(order)[:, None]
            sums[np.unique(indices)] += sum_runs(weighted, indices.take(order))
        return sums

    @cached_property
    def pseudo_labels(self) -> TrainingSet:
        """The pseudo-labelled text, as examples."""
        return TrainingSet(self.dictionary, self.base_senses, list(self.pseudo_labelled))

    @property
    def is_noop(self) -> bool:
        """Whether there are no examples, and every sense keeps its index."""
        return not self.batches and np.array_equal(
            self.base_senses, np.arange(len(self.base_senses))
        )

    @cached_property
    def examples(self) -> FloatArray:
        """(senses,) how many examples of each there are here."""
        examples = np.zeros(self.dictionary.sense_count)
        for _, labels in self.batches:
            np.add.at(examples, labels.senses, labels.weights)
        return examples

    @cached_property
    def words(self) -> IntArray:
        """The words that are being trained, in order."""
        labelled = self.dictionary.get_words(self.examples.nonzero()[0])
        return np.union1d(labelled, np.array(self.extra_words, np.int64))

    @cached_property
    def lexical_sample(self) -> Candidates:
        """The lexical-sample words among those, with their senses."""
        words = self.words[self.dictionary.is_lexical_sample[self.words]]
        return Candidates.from_words(words, self.dictionary.sense_offsets)

    @cached_property
    def extended_words(self) -> Candidates:
        """The others that the base model had too, with their senses."""
        offsets, words = self.dictionary.sense_offsets, self.words
        words = words[~self.dictionary.is_lexical_sample[words]]
        return Candidates.from_words(words[self.base_senses[offsets[words]] >= 0], offsets)

    def reindex_values(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return the base model's (senses, …) array under the new indices. New senses get 0."""
        reindexed = np.zeros((len(self.base_senses), *values.shape[1:]), values.dtype)
        is_old = self.base_senses >= 0
        reindexed[is_old] = values[self.base_senses[is_old]] if len(values) else 0
        return reindexed


class FeatureContributions:
    """Accumulates what each feature adds to a linear combination of each row's scores."""

    def __init__(self, contexts: Contexts) -> None:
        self._contexts, self._texts = contexts, list[str]()
        self._parts: list[tuple[IntArray, IntArray, IntArray, FloatArray]] = []
        self._directions: FloatArray | None = None

    def add_texts(
        self, rows: IntArray, kind: str, texts: Sequence[str] | str, weights: FloatArray
    ) -> None:
        """Add a named contribution to each of some rows. One string names them all."""
        indices = np.zeros(len(rows), np.int64) if isinstance(texts, str) else np.arange(len(rows))
        self._parts.append(
            (rows, np.full(len(rows), KINDS.index(kind)), ~(indices + len(self._texts)), weights)
        )
        self._texts += [texts] if isinstance(texts, str) else texts

    def add_tokens(self, rows: IntArray, kind: str, tokens: IntArray, weights: FloatArray) -> None:
        """Add contributions that are named after tokens."""
        self._parts.append((rows, np.full(len(rows), KINDS.index(kind)), tokens, weights))

    def add_directions(
        self, candidates: Candidates, vectors: FloatArray, coefficients: FloatArray
    ) -> None:
        """Add products of the context vectors with (candidates, size) vectors.

        coefficients: (2, candidates) for the topic part and for the local part.
        """
        space = self._contexts.features.lexicon.word_vectors
        if self._directions is None:
            self._directions = np.zeros((len(self._contexts), len(space.mean_context)))
        for part, weights in zip(space.parts, coefficients, strict=True):
            used = weights.nonzero()[0]
            weighted = vectors[used, part] * weights.take(used)[:, None]
            rows = candidates.rows.take(used)
            self._directions[rows.take(find_run_starts(rows)), part] += sum_runs(weighted, rows)

    def add_remainder(self, totals: FloatArray) -> None:
        """Attribute to the prior what each row's total has beyond the contributions so far."""
        self._split_directions()
        for rows, _, _, weights in self._parts:
            totals = totals - np.bincount(rows, weights, len(totals))
        self.add_texts(np.arange(len(totals)), "prior", PRIOR_TEXT, totals)

    def to_columns(self) -> tuple[IntArray, IntArray, IntArray, FloatArray, list[str]]:
        """Return each contribution's row, kind, text index and weight, and the distinct texts."""
        self._split_directions()
        rows, kinds, names, weights = map(np.concatenate, zip(*self._parts, strict=True))
        first = names[names >= 0].min(initial=len(self._contexts.targets.doc.starts))
        tokens = np.arange(first, names.max(initial=0) + 1)
        texts, codes = encode_categories(
            [*self._contexts.targets.doc.get_texts(tokens), *self._texts[::-1]]
        )
        return rows, kinds, codes[np.where(names >= 0, names - first, names)], weights, texts

    def _split_directions(self) -> None:
        if self._directions is not None:
            rows, tokens, weights = self._contexts.attribute_dot_products(self._directions)
            is_target = tokens == self._contexts.targets.starts.take(rows)
            self._parts.append(
                (
                    rows,
                    np.where(is_target, KINDS.index("form"), KINDS.index("word")),
                    tokens,
                    weights,
                )
            )
            self._directions = None


class Scores(NamedTuple):
    """A classifier's scores for a batch, which are comparable only within a row.

    values: (candidates,) log P(sense, features), or what stands for it.
    prior_values: (candidates,) the part of that which does not depend on the context.
    """

    values: FloatArray
    prior_values: FloatArray


class WordCounts(NamedTuple):
    """What was counted of one word."""

    examples: FloatArray  # (senses,)
    priors: FloatArray  # (senses,)
    entries: Entries  # whose features are the hashes of context words
    names: list[str]  # the context words that the whole model has counted


class Classifier(Protocol):
    """What a model has learned, and how it scores senses with that."""

    @property
    def name(self) -> str:
        """What `train` calls the method."""

    @property
    def window(self) -> Window:
        """What selects the bag of context words."""

    @property
    def examples(self) -> np.ndarray:
        """(senses,) how many examples each had."""

    def fit(self, data: TrainingSet) -> Self:
        """Return the classifier with these examples added."""

    def score_batch(self, batch: Batch) -> Scores:
        """Return the scores of a batch."""

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        """Split each row's sum of (candidates,) coefficients times scores among its features."""

    def get_word_counts(self, dictionary: Dictionary, word: int) -> WordCounts:
        """Return what was counted of a word."""

    def smooth_counts(self, counts: FloatArray, senses: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return P(feature | sense) for (features, senses) counts, and its denominators."""


class Terms(NamedTuple):
    """What a scorer makes of a batch.

    values: (terms, candidates), before they are weighted.
    is_recognized: (rows,) whether it knew anything in the context. If no scorer does, the prior
        alone decides.
    """

    values: FloatArray
    is_recognized: BoolArray | bool = False


class Scorer(Protocol):
    """One source of the informed method's evidence: a frozen dataclass whose fields are saved.

    name: what a model file calls it.
    terms: the name of each number that it gives a candidate, with the weight that it starts from
        for a lexical sample. Training fits the weights that are not 0.
    """

    name: ClassVar[str]
    terms: ClassVar[dict[str, float]]

    @staticmethod
    def is_applicable(dictionary: Dictionary) -> bool:
        """Return whether a model with this dictionary should have the scorer."""

    def fit(self, data: TrainingSet) -> Self:
        """Return the scorer with these examples added."""

    def score_batch(self, batch: Batch, left_out: FloatArray | None = None) -> Terms:
        """Return the terms of a batch.

        left_out: (candidates,) how many of each candidate's examples had the same words as its
            row. For leave-one-out, the row is scored as if those had never been learned.
        """

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        """Add the context's part of the sum of (terms, candidates) coefficients · terms."""


def make_empty_array() -> Any:
    """Return the value of an array before anything is learned."""
    return np.zeros(0, np.uint8)
