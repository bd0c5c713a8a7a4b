"""The plain values that the labelling modules exchange."""

from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b

from wsd.corpus import Example


@dataclass(frozen=True)
class Line:
    """One use of the word: its sentence, split into `left`, the word as `written`, and `right`.

    before, after: the neighbouring sentences.
    file: the source document, or "" for a row of the corpus.
    """

    left: str
    written: str
    right: str
    before: str = ""
    after: str = ""
    file: str = ""

    @property
    def sentence(self) -> str:
        return self.left + self.written + self.right

    @cached_property
    def id(self) -> str:
        """A hash that is stable across runs, and so gives the lines a fixed random order.

        It ignores the spaces and the leading apostrophe that a spreadsheet may add or drop.
        """
        text = f"{self.left}\n{self.written}{self.right}".replace(" ", "").lstrip("'")
        return blake2b(text.encode(), digest_size=8).hexdigest()

    def to_example(self, word: str) -> Example:
        """Return an unlabelled example of `word`, with a character span."""
        span = (len(self.left), len(self.left) + len(self.written))
        return Example(self.sentence, word, span=span, before=self.before, after=self.after)


@dataclass(frozen=True)
class Answer:
    """A line's `label`, or else the reason to `skip` it. An answer with neither is false.

    guess: for a spot check, the label that the model predicted before it saw the answer.
    """

    label: str = ""
    skip: str = ""
    guess: str = ""

    def __bool__(self) -> bool:
        return bool(self.label or self.skip)

    def matches(self, other: Answer) -> bool:
        """Return whether the two are equal apart from `guess`."""
        return (self.label, self.skip) == (other.label, other.skip)


@dataclass(frozen=True)
class SenseOption:
    """A sense on offer: the `label` that is saved, and the `name` and `definition` shown."""

    label: str
    name: str
    definition: str = ""
