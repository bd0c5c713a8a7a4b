"""`wsd label`."""

import os
import signal
import threading
import webbrowser
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from wsd.cli.output import print_output, print_warning
from wsd.display.escaping import escape_control_characters
from wsd.documents import read_documents
from wsd.errors import MissingDataError, UsageError
from wsd.files import check_distinct_output
from wsd.label.backend import TargetWord
from wsd.label.records import Line

if TYPE_CHECKING:
    from wsd.label.session import LabellingSession

MAX_LINE_COUNT = 20_000  # more would slow each answer, and nobody labels so many


def run_label(options: Namespace) -> None:
    """Serve the page for labelling a word, until Ctrl-C."""
    if not all(map(find_spec, ("filelock", "flask", "waitress"))):
        raise MissingDataError("the page needs the label extra: pip install 'bayes-wsd[label]'")
    from wsd.label.server import run_server

    if not 0 <= options.port < 1 << 16:
        raise UsageError(f"--port must be from 0 to 65535, not {options.port}")

    def announce_url(url: str) -> None:
        print_output(escape_control_characters(f"Labelling {options.word} at {url}"))
        output = escape_control_characters(options.output)
        print_output(f"Each answer is saved in {output} at once. Ctrl-C stops.")
        if not options.no_browser:
            # Some browsers do not return until the page has loaded.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    session = create_session(options)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a write is finished first
    run_server(session, options.port, announce_url)


def create_session(options: Namespace) -> LabellingSession:
    """Read the corpus, the senses and the documents. No file is changed before the first answer."""
    from wsd.label.senses import has_only_custom_labels, read_glossary_senses
    from wsd.label.session import LabellingSession
    from wsd.label.store import AnswerStore

    word = TargetWord(options.word.strip(), None if options.language == "none" else "en")
    if options.pos and not word.language:
        raise UsageError("--pos chooses among WordNet's senses, which are English: leave it out")
    check_distinct_output(options.output, *options.files, *filter(None, [options.glossary]))
    if os.path.exists(options.output) and not os.path.isfile(options.output):
        raise UsageError(f"{options.output} cannot store answers: name a regular file")
    store = AnswerStore(Path(options.output), word, options.encoding)
    is_custom = has_only_custom_labels(answer.label for answer in store.answers.values())
    if options.glossary:
        senses = read_glossary_senses(word, options.glossary, options.encoding)
    elif options.no_wordnet or (is_custom and not options.pos):
        senses = []
    else:
        senses = word.get_wordnet_senses(options.pos)
    return LabellingSession(word, _find_lines(word, options), senses, store)


def _find_lines(word: TargetWord, options: Namespace) -> list[Line]:
    """Return a line for each use of `word` in the documents. A repeated sentence counts once."""
    # The corpus and the glossary may be in the documents' directory.
    table_paths = {os.path.realpath(path) for path in (options.output, options.glossary) if path}
    documents = (
        (escape_control_characters(document.display_name), document.pieces())
        for document in read_documents(
            options.files, encoding=options.encoding, report=print_warning
        )
        if os.path.realpath(document.name) not in table_paths
    )
    lines: dict[str, Line] = {}
    for line in word.find_lines(documents):
        lines.setdefault(line.id, line)
    if not lines:
        hint = ", since its capitals must match" if word.name != word.name.lower() else ""
        raise UsageError(
            f"{word.name!r} is not in the documents: check how it is written there{hint}"
        )
    if len(lines) <= MAX_LINE_COUNT:
        return list(lines.values())
    print_warning(
        f"{word.name!r} has {len(lines):,} lines, so a random {MAX_LINE_COUNT:,} are offered"
    )
    return [lines[line_id] for line_id in sorted(lines)[:MAX_LINE_COUNT]]
