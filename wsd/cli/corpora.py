"""The commands that read a labelled corpus."""

from argparse import Namespace
from dataclasses import asdict
from typing import Any

import wsd
from wsd.cli.output import print_json, print_output, print_warning
from wsd.corpus import Corpus
from wsd.display.tables import make_report_tables
from wsd.errors import UsageError
from wsd.files import OutputKind, check_output

_FEATURE_OPTIONS = ("language", "window", "stop_words", "lemmatize")
_TRAINING_OPTIONS = (
    *_FEATURE_OPTIONS,
    "method",
    "glossary",
    "text",
    "base",
    "vocabulary",
    "delta",
    "prior_delta",
)


def run_train(options: Namespace) -> None:
    """Train a model and save it."""
    check_output(options.output, OutputKind.MODEL, overwrite=options.overwrite)
    training = _collect_options(options, _TRAINING_OPTIONS)
    if options.corpus is None:
        model = wsd.train(**training | _collect_reading_options(options))
    else:
        model = wsd.train(corpus := _open_corpus(options), **training)
        _report_skipped(corpus)
    model.save(options.output, overwrite=options.overwrite)
    if options.json:
        print_json({"model": options.output, "method": model.method} | asdict(model.training))
        return
    print_output(f"Saved {options.output}: {model.description}")


def run_evaluate(options: Namespace) -> None:
    """Print a model's scores, or cross-validated ones."""
    corpus, training = _open_corpus(options), _collect_options(options, _TRAINING_OPTIONS)
    if options.folds is None:
        if training:
            raise UsageError(
                f"the {next(iter(training))} option is for training: add --folds 5, or leave it out"
            )
        report = wsd.evaluate(
            wsd.load(options.model), corpus, plain_text=options.plain_text, seed=options.seed
        )
    elif options.model or options.plain_text:
        raise UsageError("--folds trains its own models: leave out --model and --plain-text")
    else:
        report = wsd.cross_validate(corpus, options.folds, options.seed, **training)
    _report_skipped(corpus)
    if options.json:
        print_json(report.to_dict())
    else:
        print_output("\n\n".join(t.format_text() for t in make_report_tables(report.to_dict())))


def run_vectors(options: Namespace) -> None:
    """Write a corpus as feature vectors."""
    check_output(options.output, OutputKind.VECTORS, overwrite=options.overwrite)
    corpus = _open_corpus(options)
    wsd.write_vectors(
        corpus,
        options.output,
        overwrite=options.overwrite,
        **_collect_options(options, _FEATURE_OPTIONS),
    )
    _report_skipped(corpus)


def _open_corpus(options: Namespace) -> Corpus:
    return wsd.read_corpus(options.corpus, **_collect_reading_options(options))


def _collect_reading_options(options: Namespace) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in ("word", "encoding", "keys", "label_case")}
    values |= {"format": options.input_format, "errors": "skip" if options.skip_bad_rows else None}
    return {name: value for name, value in values.items() if value is not None}


def _collect_options(options: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    values = {name: value for name in names if (value := getattr(options, name)) is not None}
    if values.get("language") == "none":
        values["language"] = None
    if options.encoding and ("glossary" in values or "text" in values):
        values["encoding"] = options.encoding
    if "base" in values:
        values["base"] = wsd.load(None if values["base"] == "default" else values["base"])
    if words := values.get("vocabulary"):
        values["vocabulary"] = int(words) if words.isdecimal() else words.replace(",", " ").split()
    return values


def _report_skipped(corpus: Corpus) -> None:
    for note in corpus.passed_over:
        print_warning(f"passed over {note}")
    for error in corpus.skipped:
        print_warning(f"skipped {error}")
