"""The parameters of the part-of-speech tagger and of the multiword linker."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wsd.arrays import HashIndex, IntArray
from wsd.lexicon.sense import POS_LETTERS
from wsd.text.tokenizer import hash_text

# The tagger's classes: the parts of speech, and then function words, auxiliaries and names.
CLASSES = f"{POS_LETTERS}x"
NO_SENSE = CLASSES.index("x")
# The linker's classes, for tokens that spell a multiword: that they are one phrase, that they are
# a verb and its particle, or that they belong to different phrases.
PHRASE, PARTICLE, APART = LINK_CLASSES = range(3)


@dataclass(frozen=True)
class Template:
    """A feature that combines the tokens in up to three slots around a span.

    cells: for each token, its slot and the column that is read of it, such as "left.form".
    salt: a number that is added to the tokens' hashes, to keep the templates' features apart.
    """

    cells: list[str]
    salt: int

    @classmethod
    def from_cells(cls, *cells: str) -> Template:
        """Return the template with the usual salt."""
        return cls(list(cells), hash_text(" ".join(cells)))


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """A multinomial logistic regression over hashed template features.

    weights: (hashed features, classes - 1) the log odds of each class against the last one.
    scale: the log odds that one unit of a weight is worth.
    """

    templates: list[Template]
    weights: NDArray[np.int16]
    scale: float

    @classmethod
    def from_class_weights(
        cls, templates: list[Template], weights: IntArray, scale: float
    ) -> LinearClassifier:
        """Return the classifier that has these (hashed features, classes) integer weights."""
        return cls(templates, weights[:, :-1].astype(np.int16) - weights[:, -1:], scale)


@dataclass(frozen=True, eq=False)
class Clusters:
    """Groups of forms that behave alike, through which a rare form shares the others' weights.

    keys: the low 32 bits of each form's hash, sorted.
    fine, coarse: (forms,) each one's cluster, among many small ones and among a few large ones.
    """

    keys: NDArray[np.uint32]
    fine: IntArray
    coarse: IntArray

    def find_rows(self, form_hashes: IntArray) -> tuple[IntArray, NDArray[np.bool_]]:
        """Return the row of each form, and whether it has one."""
        return self._index.find_keys(form_hashes & 0xFFFF_FFFF)

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.keys.astype(np.int64))


@dataclass(frozen=True, eq=False)
class Tagger:
    """What decides which tokens are which word.

    classifier: of a word, into `CLASSES`.
    linker: of tokens that spell a multiword, into `LINK_CLASSES`.
    tempering: the power of P(part of speech | form) that the classifier starts from.
    join_rates: (words,) P(a multiword is meant | its tokens are one phrase).
    """

    classifier: LinearClassifier
    linker: LinearClassifier
    clusters: Clusters
    tempering: float
    join_rates: NDArray[np.float16]
