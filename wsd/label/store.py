"""One word's answers, stored in a corpus file that other programs may change at any time."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from wsd.corpus.cells import parse_label
from wsd.corpus.schema import SKIP_REASONS
from wsd.display.escaping import escape_csv_formula
from wsd.errors import CorpusError, UsageError, WSDError
from wsd.files import replace_atomically
from wsd.label.backend import TargetWord
from wsd.label.records import Answer, Line
from wsd.label.table import CorpusTable, Row

_ANSWER_COLUMNS = ("sense", "skipped", "blind_guess")
_SPAN_COLUMNS = ("start", "end", "span")
# An existing file gains the required columns. Only a new file has the rest.
_REQUIRED_COLUMNS = ("sense", "start", "end", "skipped", "blind_guess")
_DEFAULT_HEADER = ("sentence", "word", *_REQUIRED_COLUMNS, "file", "before", "after")
_LOCK_TIMEOUT_SECONDS = 10


class Journal:
    """What the corpus does not record about one word, in a JSON file beside it.

    The file is advisory: if it is missing, damaged or read-only, the corpus is unaffected.

    keys: the shortcut key of each label.
    history: by line id, each answer that the line has had since the page first changed it.
    """

    def __init__(self, path: Path, word: str) -> None:
        self._path, self._word = path, word
        self.keys: dict[str, str] = {}
        self.history: dict[str, list[Answer]] = {}
        self._content: bytes | None = None
        self._entries: dict[str, Any] = {}  # by word

    def load(self) -> None:
        """Read the file, if another server has changed it."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if (content := self._path.read_bytes()) == self._content:
                return
            self._content, self._entries = content, dict(json.loads(content))
            entry = self._entries[self._word]
            self.keys = {label: str(key) for label, key in entry["keys"].items()}
            self.history = {
                line_id: [Answer(*map(str, fields)) for fields in answers]
                for line_id, answers in entry["history"].items()
                if answers
            }

    def save(self) -> None:
        history = {id: list(map(astuple, answers)) for id, answers in self.history.items()}
        self._entries[self._word] = {"keys": self.keys, "history": history}
        content = json.dumps(self._entries).encode()
        with suppress(OSError):
            with replace_atomically(self._path) as temporary_path:
                temporary_path.write_bytes(content)
            self._content = content


class AnswerStore:
    """The word's rows in a corpus. Read and change them only inside `transaction()`.

    lines, answers: by line id, in file order. A row may have an empty answer.
    """

    def __init__(self, path: Path, word: TargetWord, encoding: str | None = None) -> None:
        self.path, self._word, self._encoding = path, word, encoding
        real_path = path.resolve()
        lock_path = real_path.with_name(f".{real_path.name}.lock")
        self._lock = FileLock(lock_path, timeout=_LOCK_TIMEOUT_SECONDS)
        self._added_cells: dict[str, list[str]] = {}  # of the rows that this server added
        # By line id, the previous answer and rows for each call of `save_answer`.
        self._undo_stacks = defaultdict[str, list[tuple[Answer, list[dict[str, str]]]]](list)
        self._read_file()
        self.journal = Journal(real_path.with_name(f".{real_path.name}.journal"), word.name)
        self.journal.load()
        if not path.exists():  # the journal belongs to a corpus that was deleted
            self.journal.keys, self.journal.history = {}, {}

    def get_training_options(self) -> list[str]:
        """Return the options that `wsd train` needs to read the file."""
        options = [] if self._table.has_word_column else ["--word", self._word.name]
        if not self._table.encoding.startswith("utf") and self._table.encoding == self._encoding:
            options += ["--encoding", self._table.encoding]
        return options

    def get_answer(self, line_id: str) -> Answer:
        return self.answers.get(line_id, Answer())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Lock out other servers, and reload the file if it has changed."""
        try:
            with self._lock:
                if self._table.is_stale():
                    self._read_file()
                self.journal.load()
                yield
        except Timeout:
            raise CorpusError(f"another `wsd label` has locked {self.path}; stop it") from None

    def save_answer(self, line: Line, answer: Answer) -> None:
        """Write `answer` to all the rows of `line`. An empty answer retracts the current one."""
        self._add_required_columns()
        previous_cells = [
            {column: self._table.get_cell(row, column) for column in _ANSWER_COLUMNS}
            for row in self._rows.get(line.id, [])
        ]
        previous_answer = self.get_answer(line.id)
        self._replace_rows({line: self._make_rows(line, answer)})
        self._undo_stacks[line.id].append((previous_answer, previous_cells))

    def undo_answer(self, line: Line) -> None:
        """Restore every cell that the latest `save_answer` of `line` changed."""
        if not self._undo_stacks[line.id]:
            raise UsageError("this line has no answer to undo; reload the page")
        self._add_required_columns()
        answer, cells = self._undo_stacks[line.id][-1]
        rows = self._rows.get(line.id, [])
        if cells and len(cells) == len(rows):
            self._replace_rows({line: list(map(self._table.make_row, cells, rows, strict=True))})
        else:
            self._replace_rows({line: self._make_rows(line, answer)})
        self._undo_stacks[line.id].pop()

    def find_reverted_answers(self) -> dict[str, Answer]:
        """Return the page's answers that the file has lost or has an earlier version of.

        Any other difference is a deliberate edit in another program, and stands.
        """
        reverted = {}
        for line_id, (*earlier_answers, latest_answer) in self.journal.history.items():
            answer = self.get_answer(line_id)
            is_old = not answer or any(map(answer.matches, earlier_answers))
            if is_old and not answer.matches(latest_answer):
                reverted[line_id] = latest_answer
        return reverted

    def restore_answers(self, answers: Mapping[Line, Answer]) -> None:
        self._add_required_columns()
        self._replace_rows({line: self._make_rows(line, a) for line, a in answers.items()})

    def forget_answers(self, line_ids: Collection[str]) -> None:
        """Accept what the file now has for these lines."""
        for line_id in line_ids:
            del self.journal.history[line_id]
        self.journal.save()

    def _add_required_columns(self) -> None:
        if missing := [c for c in _REQUIRED_COLUMNS if self._table.get_column_index(c) is None]:
            self._table.add_columns(missing)
            self._read_file()

    def _replace_rows(self, changes: Mapping[Line, list[Row]]) -> None:
        """Save the file with each line's rows replaced, added or removed, and journal that."""
        replacements, added_rows = dict[Row, list[Row]](), list[Row]()
        for line, new_rows in changes.items():
            old_rows = self._rows.get(line.id, [])
            replacements |= {row: new_rows[i : i + 1] for i, row in enumerate(old_rows)}
            added_rows += new_rows[len(old_rows) :]
        answers = {line: self._merge_answers(rows) for line, rows in changes.items()}
        rows = [new for row in self._table.rows for new in replacements.get(row, [row])]
        self._table.save_rows(rows + added_rows)

        for line, new_rows in changes.items():
            history = [*self.journal.history.get(line.id, []), self.get_answer(line.id)]
            self.journal.history[line.id] = [*dict.fromkeys(history), answers[line]]
            if new_rows:
                if line.id not in self._rows:
                    self._added_cells[line.id] = self._get_other_cells(new_rows[0])
                self._rows[line.id], self.lines[line.id] = new_rows, line
                self.answers[line.id] = answers[line]
            elif line.id in self._rows:
                del self._rows[line.id], self.lines[line.id], self.answers[line.id]
        self.journal.save()

    def _read_file(self) -> None:
        table = CorpusTable(self.path, self._word.name, _DEFAULT_HEADER, self._encoding)
        rows, lines, answers = dict[str, list[Row]](), dict[str, Line](), dict[str, Answer]()
        for row in table.rows:
            if row.record and (parsed := self._parse_row(table, row)):
                line, answer = parsed
                rows.setdefault(line.id, []).append(row)
                lines[line.id] = line
                answers[line.id] = answer or answers.get(line.id, answer)
        self._table, self._rows, self.lines, self.answers = table, rows, lines, answers

    def _merge_answers(self, rows: list[Row]) -> Answer:
        """Return the last non-empty answer in the rows of one line, as `_read_file` does."""
        parsed_rows = filter(None, (self._parse_row(self._table, row) for row in reversed(rows)))
        return next((answer for _, answer in parsed_rows if answer), Answer())

    def _parse_row(self, table: CorpusTable, row: Row) -> tuple[Line, Answer] | None:
        """Return a row's line and answer, or None for another word's row. Raise for a bad row."""
        try:
            example = table.parse_example(row)
            if not (line := self._word.locate_example(example)):
                return None
            labels = self._word.get_labels(example)
        except WSDError as error:
            self._check_span_columns(table, row)
            problem = str(error).removeprefix(f"{row.location}: ")
            raise CorpusError(f"{row.location}: {problem}") from None
        guess = parse_label(table.get_cell(row, "blind_guess"))
        return line, Answer(labels[0] if labels else "", row.skip_reason, guess)

    def _check_span_columns(self, table: CorpusTable, row: Row) -> None:
        """Raise if a bad row is valid without its span, as one with a transcript's times is."""
        cells = {column: cell for column in _SPAN_COLUMNS if (cell := table.get_cell(row, column))}
        try:
            example = table.parse_example(table.make_row(dict.fromkeys(cells, ""), row))
            if self._word.locate_example(example):
                self._word.get_labels(example)
        except WSDError:
            return
        values = " and ".join(f"{column}={cell!r:.40}" for column, cell in cells.items())
        raise CorpusError(
            f"{row.location}: expected the word's character offsets in the sentence, got {values}; "
            "correct them, or rename the columns if they hold something else, such as times"
        )

    def _make_rows(self, line: Line, answer: Answer) -> list[Row]:
        """Return the replacement for the rows of `line`, each verified by parsing it again."""
        table, old_rows = self._table, self._rows.get(line.id, [])
        # A row is removed only if this server added it, and the user has not edited it since.
        added_cells = self._added_cells.get(line.id)
        if not answer and all(self._get_other_cells(row) == added_cells for row in old_rows):
            return []
        new_rows = []
        for row in old_rows or [self._make_new_row(line)]:
            values = dict(zip(_ANSWER_COLUMNS, astuple(answer), strict=True))
            if (cell := table.get_cell(row, "skipped")).strip() not in ("", *SKIP_REASONS):
                if answer.skip:
                    raise CorpusError(
                        f"{row.location}: skipping would overwrite skipped={cell!r:.40}; "
                        "rename that column"
                    )
                del values["skipped"]
            new_rows.append(table.make_row(values, row))
            parsed = self._parse_row(table, new_rows[-1])
            if not parsed or (parsed[0].id, parsed[1]) != (line.id, answer):
                raise CorpusError(f"the columns of {self.path} cannot hold this; use a new file")
        return new_rows

    def _make_new_row(self, line: Line) -> Row:
        table, word = self._table, self._word
        texts = {"file": line.file, "before": line.before, "after": line.after}
        values = {column: escape_csv_formula(text) for column, text in texts.items()}
        has_lemma = table.get_column_index("lemma") not in (None, table.get_column_index("word"))
        values["lemma"] = word.name
        values["word"] = line.written if has_lemma or word.is_abbreviation else word.name
        values["sentence"] = escape_csv_formula(line.sentence)
        row = table.make_row(values)
        # Offsets index the sentence as it is read, which may include the escaping apostrophe.
        end = len(table.parse_example(row).sentence) - len(line.right)
        return table.make_row({"start": str(end - len(line.written)), "end": str(end)}, row)

    def _get_other_cells(self, row: Row) -> list[str]:
        """Return the non-empty cells of `row`, apart from its answer."""
        values = dict.fromkeys(_ANSWER_COLUMNS, "")
        if self._table.get_cell(row, "skipped").strip() not in SKIP_REASONS:
            del values["skipped"]
        return list(filter(None, self._table.make_row(values, row).cells))
