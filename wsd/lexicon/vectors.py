"""Word and sense embeddings, whose dot products estimate log P(word | sense) / P(word).

A context or sense vector is a *topic* part, for words anywhere in the context, and then a *local*
part, for the words in particular slots beside the target.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wsd.arrays import FloatArray, HashIndex, IntArray
from wsd.text.tokenizer import hash_text

NUMBER_LEMMA = "0"  # all numbers share its vector


@dataclass(frozen=True, eq=False)
class WordVectors:
    """The embedding of each context lemma. A topic part's length is how much the word matters."""

    lemmas: list[str]  # the first is "", whose vector is zero
    lemma_hashes: NDArray[np.int64]  # (lemmas,) sorted
    lemma_rows: IntArray  # (lemmas,) the row for each of those hashes
    topics: NDArray[np.int8]  # (lemmas, topic size)
    locals: NDArray[np.int8]  # (lemmas, word size)
    inflections: NDArray[np.int8]  # (inflections, word size) what a form adds to its lemma's local
    # (slots · word size, local size) projects the word in each of `context.SLOTS`. Sums of integers
    # are exact in any order, so an answer does not depend on the size of its batch.
    projection: NDArray[np.int16]
    projection_scales: FloatArray  # (local size,) the value of one unit in each column of that
    mean_context: FloatArray  # (size,) the mean context vector of ordinary text
    edition: int  # a checksum. Vectors of different editions are not in the same space

    @property
    def parts(self) -> tuple[slice, slice]:
        """Where the topic part and the local part lie in a vector."""
        return slice(0, self.topics.shape[1]), slice(self.topics.shape[1], len(self.mean_context))

    def find_rows(self, lemma_hashes: IntArray) -> IntArray:
        """Return the row of each lemma, or 0 if it has no vector."""
        indices, is_found = self._index.find_keys(lemma_hashes)
        return self.lemma_rows.take(indices) * is_found

    def find_lemma_rows(self, lemmas: Iterable[str]) -> IntArray:
        """Do what `find_rows` does, for lemmas that are strings."""
        hashes = [hash_text(NUMBER_LEMMA if lemma[0].isdigit() else lemma) for lemma in lemmas]
        return self.find_rows(np.array(hashes, np.int64))

    @cached_property
    def float_projection(self) -> FloatArray:
        """The projection as floats, which NumPy multiplies far faster than integers."""
        return self.projection.astype(np.float32)

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.lemma_hashes)


def index_lemmas(lemmas: list[str]) -> tuple[IntArray, IntArray]:
    """Return the `lemma_hashes` and `lemma_rows` of a vocabulary."""
    hashes = np.array([0, *map(hash_text, lemmas[1:])], np.int64)
    order = hashes.argsort()
    return hashes[order], order.astype(np.min_scalar_type(len(order)))


@dataclass(frozen=True, eq=False)
class SenseVectors:
    """What each WordNet sense predicts of its context, before any labelled example is seen."""

    rows: IntArray  # (senses,) into vectors; 0, which is zero, for a sense with no rival
    vectors: NDArray[np.int8]  # (synsets, size)
    biases: FloatArray  # one for each vector: the constant that normalises its likelihoods
    is_capitalized: NDArray[np.bool_]  # (senses,)
    usage: FloatArray  # (senses,) the log odds that modern text adds to WordNet's counts
    # The weight of each term of a WordNet sense's score: in a lone sentence, and in running text.
    weights: dict[str, list[float]]

    def project(self, source: WordVectors, target: WordVectors) -> SenseVectors:
        """Return the vectors for use with another edition's word vectors.

        The topic part goes through the least-squares map between the two editions' words. The local
        part has no such map, and leaves only its mean in the bias.
        """
        if source.edition == target.edition:
            return self
        topic, local = source.parts
        source_topics = source.topics[source.find_lemma_rows(target.lemmas[1:])].astype(np.float32)
        matrix = np.linalg.lstsq(target.topics[1:].astype(np.float32), source_topics)[0]
        topics = self.vectors[:, topic] @ matrix.T
        topics *= np.linalg.norm(self.vectors[:, topic]) / np.linalg.norm(topics)
        vectors = np.zeros((len(topics), len(target.mean_context)), np.int8)
        vectors[:, target.parts[0]] = np.rint(topics).clip(-127, 127)
        ratio = self.weights["embedding local"][0] / self.weights["embedding bias"][0]
        biases = self.biases + ratio * self.vectors[:, local] @ source.mean_context[local]
        return replace(self, vectors=vectors, biases=biases.astype(np.float16))


@dataclass(frozen=True, eq=False)
class Idioms:
    """The multiwords whose meaning is far from their words', such as "piece of cake".

    words: their indices, sorted.
    directions: (words, topic size) from each one's definition towards its own words.
    threshold, spread: an idiom is as likely as not to be literal where the sentence's unit topic
        vector goes this far in its direction, and each further `spread` adds 1 to the log odds.
    """

    words: IntArray
    directions: IntArray
    threshold: float
    spread: float


@dataclass(frozen=True, eq=False)
class Embeddings:
    """The vectors that a model scores senses with. Its file omits those that it does not use.

    edition: a checksum of the whole set that these are, or are a part of.
    """

    word_vectors: WordVectors | None = None
    sense_vectors: SenseVectors | None = None
    idioms: Idioms | None = None
    edition: int = 0

    def complete_from(self, installed: Embeddings) -> Embeddings:
        """Return a saved model's embeddings with the sense vectors that its file omitted."""
        if self.edition == installed.edition or not self.word_vectors:
            return installed
        if self.sense_vectors:
            return self
        assert installed.word_vectors and installed.sense_vectors
        senses = installed.sense_vectors.project(installed.word_vectors, self.word_vectors)
        return replace(self, sense_vectors=senses, edition=self.edition ^ installed.edition)
