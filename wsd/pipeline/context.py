"""Each target's context: the slots around it, its bag of words, and its context vector.

The vector is a weighted sum of its words' vectors. Its topic part is the mean direction of three
nested windows: the nearest content words, the sentence, and the sentence with its neighbours. Its
local part sums the words in the slots beside the target, each through the matrix for its slot.
There a word is its lemma's vector plus its inflection's, and the target is only its inflection's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wsd.arrays import BoolArray, FloatArray, IntArray, expand_ranges, mark_run_starts
from wsd.lexicon.lexemes import IS_WORD
from wsd.lexicon.lexicon import Lexicon
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.targets import Targets
from wsd.runtime import limit_blas_threads
from wsd.text.doc import CASE_MASK, CONTEXT_SENTENCES, IS_CONTINUATION
from wsd.text.tokenizer import hash_text

# The three tokens on each side, the two nearest content words on each side, and the target's first
# token. A slot outside the sentence holds a blank.
SLOTS = (
    *("left", "right", "left2", "right2", "left3", "right3"),
    *("content_left", "content_right", "content_left2", "content_right2"),
    "target",
)
CONTENT_SLOTS = slice(6, 10)

_SIDES = np.array([0, 1, 0, 1, 0, 1])  # whether a slot counts from the target's start or its end
_DISTANCES = np.array([-1, 0, -2, 1, -3, 2])[:, None]
_CAPITAL_SIGNS = np.array([0, -1, 1, 0])  # by case
_WINDOW_COUNT = 3
_TARGETS_PER_BATCH = 256  # so that a batch's vectors stay in the processor's cache
_PRODUCTS_PER_BATCH = 512
_ATTRIBUTIONS_PER_BATCH = 96


@dataclass(frozen=True, eq=False)
class Contexts:
    """Arrays that are derived from some targets on demand. They are large, and are not retained."""

    features: DocFeatures
    targets: Targets

    @classmethod
    def from_targets(cls, lexicon: Lexicon, targets: Targets) -> Contexts:
        """Return the contexts of targets whose `Doc` has no features yet."""
        return cls(DocFeatures(lexicon, targets.doc), targets)

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, rows: IntArray | slice) -> Contexts:
        """Return these rows, which may repeat."""
        return Contexts(self.features, self.targets.take(rows))

    @cached_property
    def ends(self) -> IntArray:
        """(targets,) where each target ends, or its sentence if that is sooner."""
        sentence_ends = self.targets.doc.get_sentence_ends(self.targets.sentences)
        return np.minimum(self.targets.ends, sentence_ends)

    @cached_property
    def slots(self) -> IntArray:
        """(SLOTS, targets) the token in each slot."""
        content, content_counts = self.features.content_index
        edges = np.array([self.targets.starts, self.ends]).take(_SIDES, axis=0)
        nearest = content.take(content_counts.take(edges[:4]) + _DISTANCES[:4])
        return np.concatenate([edges + _DISTANCES, nearest, edges[:1]])

    def get_capital_signs(self) -> IntArray:
        """Return (targets,): 1 for "on Java", -1 for "some java", and 0 where case says nothing.

        A capital says nothing at the start of a sentence, nor its lack in a text without any.
        """
        doc, starts = self.targets.doc, self.targets.starts
        is_informative = self.targets.has_cased_context() & (doc.lexemes.take(starts - 1) > 0)
        return _CAPITAL_SIGNS.take(doc.shapes.take(starts) & CASE_MASK) * is_informative

    @cached_property
    def has_known_words(self) -> BoolArray:
        """(targets,) whether any word of the context has a vector."""
        is_known = self.features.vector_rows.take(self.slots[:-1]).any(axis=0)
        if not is_known.all():
            vectors, indices = self.vectors
            rows, topic = (~is_known).nonzero()[0], self.features.lexicon.word_vectors.parts[0]
            is_known[rows] = vectors[indices.take(rows), topic].any(axis=1)
        return is_known

    @cached_property
    def vectors(self) -> tuple[FloatArray, IntArray]:
        """(distinct, size) context vectors, and each row's index. Adjacent repeats share one."""
        targets, space = self.targets, self.features.lexicon.word_vectors
        is_new = mark_run_starts(targets.starts << 32 | targets.ends) | self._has_new_context
        rows, (topic, local) = is_new.nonzero()[0], space.parts
        vectors = np.empty((len(rows), len(space.mean_context)), np.float32)
        with limit_blas_threads(len(rows)):
            for start in range(0, len(rows), _TARGETS_PER_BATCH):
                batch = slice(start, start + _TARGETS_PER_BATCH)
                sums, scales = self._sum_windows(rows[batch])
                np.vecmat(scales.T, sums.transpose(1, 0, 2), out=vectors[batch, topic])
                words = self._gather_slot_vectors(rows[batch])
                products = words.reshape(len(words), -1) @ space.float_projection
                np.multiply(products, space.projection_scales, out=vectors[batch, local])
        return vectors, is_new.cumsum() - 1

    def compute_dot_products(
        self, rows: IntArray, table: FloatArray, indices: IntArray
    ) -> FloatArray:
        """Return (2, n): each row's context vector times `table[index]`, for each of its parts."""
        vectors, vector_indices = self.vectors
        rows, products = vector_indices.take(rows), np.empty((2, len(rows)), np.float32)
        for start in range(0, len(rows), _PRODUCTS_PER_BATCH):
            batch = slice(start, start + _PRODUCTS_PER_BATCH)
            first = vectors.take(rows[batch], axis=0)
            second = table.take(indices[batch], axis=0).astype(np.float32, copy=False)
            for part, output in zip(
                self.features.lexicon.word_vectors.parts, products, strict=True
            ):
                np.vecdot(first[:, part], second[:, part], out=output[batch])
        return products

    def attribute_dot_products(
        self, directions: FloatArray
    ) -> tuple[IntArray, IntArray, FloatArray]:
        """Split each context vector's product with its row of `directions` among its tokens.

        Return parallel arrays of rows, tokens and addends. A token may come several times.
        """
        features, space = self.features, self.features.lexicon.word_vectors
        (topic, local), directions = space.parts, directions.astype(np.float32)
        content = features.topic_rows.nonzero()[0]
        content_offsets, parts = content.searchsorted(self.targets.doc.sentence_starts), []
        with limit_blas_threads(len(self)):
            for start in range(0, len(self), _ATTRIBUTIONS_PER_BATCH):
                rows = np.arange(start, min(start + _ATTRIBUTIONS_PER_BATCH, len(self)))
                parts.append(
                    self._attribute_topics(rows, directions[rows, topic], content, content_offsets)
                )
                words = self._gather_slot_vectors(rows)
                scaled = (directions[rows, local] * space.projection_scales).astype(np.float32)
                addends = np.vecdot(words, (scaled @ space.float_projection.T).reshape(words.shape))
                tokens = self.slots[:, rows].T.ravel()
                parts.append((rows.repeat(len(SLOTS)), tokens, addends.ravel()))
        all_rows, all_tokens, all_addends = map(np.concatenate, zip(*parts, strict=True))
        kept = ((all_addends != 0) & (self.targets.doc.lexemes.take(all_tokens) > 0)).nonzero()[0]
        return all_rows.take(kept), all_tokens.take(kept), all_addends.take(kept).astype(float)

    def _attribute_topics(
        self, rows: IntArray, directions: FloatArray, content: IntArray, content_offsets: IntArray
    ) -> tuple[IntArray, IntArray, FloatArray]:
        """Do what `attribute_dot_products` does, for the topic part of some rows.

        content, content_offsets: the tokens that have a topic vector, and each sentence's bounds.
        """
        targets, topics = self.targets.take(rows), self.features.lexicon.word_vectors.topics
        firsts = content_offsets.take(targets.context_starts)
        sizes = content_offsets.take(targets.context_ends) - firsts
        indices, owners = expand_ranges(firsts, sizes)
        tokens, first_index = content.take(indices), firsts.min()
        near, sentence, wide = self._sum_windows(rows)[1]
        is_in_sentence = indices >= content_offsets.take(targets.sentences).repeat(sizes)
        is_in_sentence &= indices < content_offsets.take(targets.sentences + 1).repeat(sizes)
        weights = wide.repeat(sizes) + sentence.repeat(sizes) * is_in_sentence
        # The nearest content words are those of the sentence from the leftmost to the rightmost.
        nearest = self.slots[CONTENT_SLOTS].take(rows, axis=1)
        is_near = tokens >= nearest.min(axis=0).repeat(sizes)
        is_near &= tokens <= nearest.max(axis=0).repeat(sizes)
        weights += near.repeat(sizes) * is_near
        ends = self.ends.take(rows)
        weights *= (tokens < targets.starts.repeat(sizes)) | (tokens >= ends.repeat(sizes))

        is_used = np.bincount(indices - first_index).astype(bool)
        used = content.take(is_used.nonzero()[0] + first_index)
        words = topics.take(self.features.topic_rows.take(used), axis=0).astype(np.float32)
        word_indices = (is_used.cumsum() - 1).take(indices - first_index)
        products = (words @ directions.T).take(word_indices * len(rows) + owners)
        return rows.repeat(sizes), tokens, weights * products

    def _gather_slot_vectors(self, rows: IntArray) -> FloatArray:
        """Return (rows, SLOTS, word size): the vector of the word in each slot."""
        features, indices = self.features, self.slots.take(rows, axis=1)
        indices[-1] = features.inflections.take(indices[-1])
        indices[-1] += len(features.inflections)
        return features.local_vectors.take(indices.T, axis=0).astype(np.float32)

    def _sum_windows(self, rows: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return (windows, rows, topic size) sums, and what scales each to a third of unit length.

        The sums are integers, which keeps them exact whatever else is in the batch.
        """
        features, topics = self.features, self.features.lexicon.word_vectors.topics
        slots = self.slots[CONTENT_SLOTS.start :].take(rows, axis=1)
        words = topics.take(features.topic_rows.take(slots), axis=0).astype(np.int16)
        own, window_sums, indices = words[-1], *self._sentence_windows
        sizes = self.ends.take(rows) - slots[-1]
        for step in range(1, sizes.max()):
            longer = (sizes > step).nonzero()[0]
            own[longer] += topics.take(features.topic_rows.take(slots[-1, longer] + step), axis=0)
        sums = np.empty((_WINDOW_COUNT, *own.shape), np.float32)
        sums[0] = np.add.reduce(words[:-1], dtype=np.int16)
        window_sums.take(indices.take(rows), axis=1, out=sums[1:], mode="clip")
        sums[1:] -= own.astype(np.float32)
        return sums, 1 / np.sqrt(np.vecdot(sums, sums) * _WINDOW_COUNT**2 + 1)

    @cached_property
    def _has_new_context(self) -> BoolArray:
        """(targets,) whether each one's context sentences differ from those of the row before."""
        return mark_run_starts(self.targets.context_starts << 32 | self.targets.context_ends)

    @cached_property
    def _sentence_windows(self) -> tuple[FloatArray, IntArray]:
        """(2, distinct, topic size) sums over a sentence and a context, and each row's index."""
        targets, cumulative = self.targets, self.features.cumulative_topics
        bounds = np.array(
            [targets.sentences, targets.context_starts, targets.sentences + 1, targets.context_ends]
        )
        is_new = mark_run_starts(targets.sentences) | self._has_new_context
        sums = cumulative.take(bounds.compress(is_new, axis=1), axis=0)
        return (sums[2:] - sums[:2]).astype(np.float32), is_new.cumsum() - 1


@dataclass(frozen=True, eq=False)
class Window:
    """Which words around a target are in its bag of features.

    size: tokens on each side, punctuation included, or None for the target's sentence.
    stop_words: True for the language's own, or the words to leave out.
    neighbours: whether, with no size, the neighbouring sentences are in the window too.
    """

    size: int | None = None
    stop_words: bool | list[str] = True
    lemmatize: bool = True
    neighbours: bool = False

    @property
    def reach(self) -> int:
        """How many sentences on each side the window may touch."""
        return max(CONTEXT_SENTENCES, self.size or 0)

    def find_tokens(self, contexts: Contexts) -> tuple[IntArray, IntArray]:
        """Return the row and the token of each feature, in order.

        Duplicates are kept. The target is left out, wherever else it occurs too.
        """
        doc, starts, ends = contexts.targets.doc, contexts.targets.starts, contexts.ends
        is_usable = contexts.features.is_content if self.stop_words is True else doc.flags & IS_WORD
        usable = is_usable.nonzero()[0]
        if isinstance(self.stop_words, list):
            hashes = list(map(hash_text, self.stop_words))
            usable = usable[~np.isin([doc.lemmas[usable], doc.forms[usable]], hashes).any(axis=0)]
        firsts, lasts = usable.searchsorted(self._find_bounds(contexts))
        indices, rows = expand_ranges(firsts, lasts - firsts)
        tokens = usable.take(indices)
        is_kept = doc.lemmas.take(tokens) != (doc.lemmas.take(starts) * (ends - starts == 1)).take(
            rows
        )
        if (ends - starts > 1).any():
            is_kept &= (tokens < starts.take(rows)) | (tokens >= ends.take(rows))
        kept = is_kept.nonzero()[0]
        return rows.take(kept), tokens.take(kept)

    def get_features(self, contexts: Contexts, tokens: IntArray) -> IntArray:
        """Return the feature hash of some tokens."""
        doc = contexts.targets.doc
        return (doc.lemmas if self.lemmatize else doc.forms).take(tokens)

    def get_names(self, contexts: Contexts, tokens: IntArray) -> list[str]:
        """Return the features of some tokens, by name."""
        lexicon = contexts.features.lexicon
        morphology = lexicon.morphology if self.lemmatize else None
        return lexicon.lexemes.get_names(contexts.targets.doc, tokens, morphology)

    def _find_bounds(self, contexts: Contexts) -> IntArray:
        """Return (2, targets): the range of tokens that each window covers."""
        targets, doc = contexts.targets, contexts.targets.doc
        firsts, lasts = targets.context_starts, targets.context_ends
        if not (self.size or self.neighbours):  # all the pieces of an overlong sentence
            wholes = (doc.shapes.take(doc.sentence_starts[:-1]) & IS_CONTINUATION == 0).cumsum()
            own = wholes.take(targets.sentences)
            firsts = np.maximum(firsts, wholes.searchsorted(own))
            lasts = np.minimum(lasts, wholes.searchsorted(own, "right"))
        bounds = doc.sentence_starts.take([firsts, lasts])
        if self.size:
            tokens = doc.lexemes.nonzero()[0]
            before, after = tokens.searchsorted([targets.starts, contexts.ends])
            np.maximum(bounds[0], tokens.take(before - self.size, mode="clip"), out=bounds[0])
            np.minimum(
                bounds[1], tokens.take(after + (self.size - 1), mode="clip") + 1, out=bounds[1]
            )
        return bounds
