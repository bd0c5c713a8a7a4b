"""One file of a corpus: its lines, its sibling files and the locations in its error messages."""

import io
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import batched, chain, islice
from typing import cast

from wsd.corpus.decoding import read_text_blocks
from wsd.errors import CorpusError
from wsd.files import Location

MAX_RECORD_LENGTH = 50_000_000  # characters in one line, row or XML sentence
NEIGHBOUR_COUNT = 2  # sentences of context that readers attach on each side

Line = tuple[int, str]  # a line number, from 1, and the text with its line ending


@dataclass(frozen=True)
class CorpusFile:
    """A file, its name in messages, and the options to read it with.

    passed_over: a line for each part of the corpus that is not read. Its files share the list.
    """

    path: Location
    name: str
    encoding: str | None = None
    word: str | None = None
    keys: Location | None = None
    labelled: bool = True
    passed_over: list[str] = field(default_factory=list, compare=False)

    @property
    def base_name(self) -> str:
        """The file's name without its directory or ".gz"."""
        return self.path.name.removesuffix(".gz")

    @property
    def suffix(self) -> str:
        """The extension that hints at the format: ".csv" for "BASS.CSV.gz"."""
        return os.path.splitext(self.base_name)[1].lower()

    def iter_line_chunks(self, encoding: str | None = None) -> Iterator[tuple[int, list[str]]]:
        """Yield about 256 kB of whole lines at a time, with the number of the first."""
        line_number, remainder = 1, ""
        blocks = read_text_blocks(self.path, encoding or self.encoding)
        for text in chain(map("".join, batched(blocks, 4, strict=False)), [""]):
            lines = io.StringIO(text).readlines() or [""]
            lines[0], remainder = remainder + lines[0], ""
            if len(lines[0]) > MAX_RECORD_LENGTH:
                raise self.make_length_error(line_number, "line")
            if text and not text.endswith("\n"):
                remainder = lines.pop()
            if lines and lines[0]:
                # Concatenated files keep their byte-order marks, and DOS ends a file with Ctrl-Z.
                if any(mark in text or mark in lines[0] for mark in "\ufeff\x1a"):
                    lines = [line.lstrip("\ufeff\x1a") for line in lines]
                yield line_number, lines
                line_number += len(lines)

    def iter_lines(self) -> Iterator[Line]:
        """Yield each line with its number."""
        return chain.from_iterable(enumerate(lines, n) for n, lines in self.iter_line_chunks())

    def read_text(self, description: str, hint: str = "split it up") -> str:
        """Return the whole text, unless it is over `MAX_RECORD_LENGTH`."""
        blocks, length = [], 0
        for block in read_text_blocks(self.path, self.encoding):
            blocks.append(block)
            if (length := length + len(block)) > MAX_RECORD_LENGTH:
                raise self.make_length_error(1, description, hint)
        return "".join(blocks).rstrip("\x1a")

    def find_sibling(self, *names: str) -> CorpusFile | None:
        """Return the first of `names` that is in the same directory, gzipped or not."""
        directory_name, slash, _ = self.name.rpartition("/")
        for name in (name + suffix for name in names for suffix in ("", ".gz")):
            if (path := cast(Location, self.path.parent) / name).is_file():
                return CorpusFile(path, directory_name + slash + name, self.encoding)
        return None

    def report_ignored(self, reason: str) -> None:
        """Record that the file, or a part of it, is not read."""
        if (line := f"{self.name}: {reason}") not in self.passed_over:
            self.passed_over.append(line)

    def format_source(self, line_number: int) -> str:
        return f"{self.name}, line {line_number}"

    def make_error(self, line_number: int, problem: object) -> CorpusError:
        return CorpusError(f"{self.format_source(line_number)}: {problem}")

    def make_length_error(
        self, line_number: int, description: str, hint: str = "split it up"
    ) -> CorpusError:
        problem = f"the {description} is over {MAX_RECORD_LENGTH:,} characters long; {hint}"
        return self.make_error(line_number, problem)


def add_neighbours[Sentence, Data](
    sentences: Iterable[tuple[Sentence, Data]],
) -> Iterator[tuple[Sentence, Data, tuple[Sentence, ...], tuple[Sentence, ...]]]:
    """Yield (sentence, data, before, after) for one document's (sentence, data) pairs.

    >>> list(add_neighbours([("a", 1), ("b", 2)]))
    [('a', 1, (), ('b',)), ('b', 2, ('a',), ())]
    """
    remaining = iter(sentences)
    before: deque[Sentence] = deque(maxlen=NEIGHBOUR_COUNT)
    lookahead = deque(islice(remaining, NEIGHBOUR_COUNT))
    while lookahead:
        lookahead.extend(islice(remaining, 1))
        sentence, data = lookahead.popleft()
        yield sentence, data, tuple(before), tuple([later for later, _ in lookahead])
        before.append(sentence)
