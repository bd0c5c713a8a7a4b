"""The arrays that the sense vectors are trained on. `adapter` makes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wsd.arrays import expand_offsets

MAX_GROUP_SIZE = 3  # words of one part of speech that share a form, as for "axes"
UNLABELLED, DEFINITIONS = "text", "definitions"  # two of the sources
HELD_OUT = "held-out "  # the prefix of a source that is never trained on


@dataclass(frozen=True, eq=False)
class SenseInventory:
    """WordNet's words, senses and synsets. A word is a lemma with one part of speech."""

    word_offsets: NDArray[np.int32]  # (words + 1,) each word's range of senses
    synsets: NDArray[np.int32]  # (senses,)
    tag_counts: NDArray[np.int32]  # (senses,)
    shares_form: NDArray[np.bool_]  # (words,) with another word of the same part of speech
    synset_count: int
    hypernyms: NDArray[np.int32]  # (edges, 2) a synset and its hypernym
    relatives: NDArray[np.int32]  # (edges, 2) a synset and a similar, derived or domain synset

    def get_sense_words(self) -> NDArray[np.int64]:
        """Return (senses,): the word that each sense belongs to."""
        return expand_offsets(self.word_offsets)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Documents as one token stream, and the targets in it.

    A target's candidates are the senses of a *group*: the words of one part of speech that its form
    may be, such as "tears" and "tear". A target of no tokens takes its sentence only as a topic.
    """

    type_texts: list[str]  # each distinct token, with the space or hyphen that precedes it
    type_lemmas: list[str]  # the key of its word vector, or "" for a token that ends a sentence
    type_inflections: NDArray[np.uint8]
    type_is_content: NDArray[np.bool_]
    type_capitals: NDArray[np.int8]  # 1 for "Java", -1 for "java", and 0 for "JAVA"
    tokens: NDArray[np.int32]  # (tokens,) type indices
    sentence_starts: NDArray[np.int32]  # (sentences,) token indices
    document_starts: NDArray[np.int32]  # (documents,) token indices
    group_words: NDArray[np.int32]  # (groups, MAX_GROUP_SIZE) padded with -1
    group_shares: NDArray[np.float32]  # (groups, MAX_GROUP_SIZE) P(word | form, part of speech)
    source_names: list[str]
    target_starts: NDArray[np.int32]  # (targets,) token indices, in ascending order
    target_ends: NDArray[np.int32]  # (targets,)
    target_groups: NDArray[np.int32]  # (targets,)
    target_sources: NDArray[np.uint8]  # (targets,) indices into source_names
    gold_targets: NDArray[np.int32]  # (gold labels,) a target may have several correct senses
    gold_senses: NDArray[np.int32]  # (gold labels,)

    def select_targets(self, *sources: str) -> NDArray[np.int64]:
        """Return the indices of the targets from `sources`."""
        return np.flatnonzero(np.isin(self.source_names, sources)[self.target_sources])


def concatenate_datasets(shards: Sequence[Dataset]) -> Dataset:
    """Return `shards` as one dataset, with duplicate token types, groups and sources merged."""

    def join_column(
        field: str, lookups: Sequence[np.ndarray] = (), shift_by: str = ""
    ) -> np.ndarray:
        columns = [getattr(shard, field) for shard in shards]
        if lookups:
            columns = [lookup[column] for lookup, column in zip(lookups, columns, strict=True)]
        if shift_by:
            shifts = np.cumsum([0, *(len(getattr(shard, shift_by)) for shard in shards[:-1])])
            columns = [column + int(shift) for column, shift in zip(columns, shifts, strict=True)]
        return np.concatenate(columns)

    types, type_lookups = _deduplicate_rows([shard.type_texts for shard in shards])
    _, source_lookups = _deduplicate_rows([shard.source_names for shard in shards])
    groups, group_lookups = _deduplicate_rows(
        [[row.tobytes() for row in np.hstack([s.group_words, s.group_shares])] for s in shards]
    )
    return Dataset(
        type_texts=_take_strings([shard.type_texts for shard in shards], types),
        type_lemmas=_take_strings([shard.type_lemmas for shard in shards], types),
        type_inflections=join_column("type_inflections")[types],
        type_is_content=join_column("type_is_content")[types],
        type_capitals=join_column("type_capitals")[types],
        tokens=join_column("tokens", type_lookups),
        sentence_starts=join_column("sentence_starts", shift_by="tokens"),
        document_starts=join_column("document_starts", shift_by="tokens"),
        group_words=join_column("group_words")[groups],
        group_shares=join_column("group_shares")[groups],
        source_names=list(dict.fromkeys(name for s in shards for name in s.source_names)),
        target_starts=join_column("target_starts", shift_by="tokens"),
        target_ends=join_column("target_ends", shift_by="tokens"),
        target_groups=join_column("target_groups", group_lookups),
        target_sources=join_column("target_sources", source_lookups).astype(np.uint8),
        gold_targets=join_column("gold_targets", shift_by="target_starts"),
        gold_senses=join_column("gold_senses"),
    )


def _take_strings(columns: Sequence[list[str]], indices: NDArray[np.int64]) -> list[str]:
    """Return the items at `indices` of the concatenated `columns`."""
    strings = [string for column in columns for string in column]
    return [strings[index] for index in indices.tolist()]


def _deduplicate_rows(
    columns: Sequence[Sequence[str | bytes]],
) -> tuple[NDArray[np.int64], list[NDArray[np.int32]]]:
    """Return where each distinct key first occurs, and each column as distinct-key indices."""
    indices: dict[str | bytes, int] = {}
    lookups = [
        np.array([indices.setdefault(key, len(indices)) for key in column], np.int32)
        for column in columns
    ]
    return np.unique(np.concatenate(lookups), return_index=True)[1], lookups
