"""The command's arguments. Nothing heavy is imported here, so that `--help` is instant."""

from argparse import ArgumentParser
from pathlib import Path
from typing import NoReturn

from wsd import __version__
from wsd.errors import UsageError


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


def build_parser() -> ArgumentParser:
    """Return the parser. A command's `handler` names its module and function."""
    root = _Parser(prog="wsd", description="Find which sense a word has in its context.")
    root.add_argument("--version", action="version", version=f"wsd {__version__}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, module: str, summary: str, *shared_options: str) -> ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        parser.set_defaults(handler=(module, f"run_{name}"))
        if "model" in shared_options:
            parser.add_argument(
                "--model", metavar="FILE", help="use this model, not the default one"
            )
        if "json" in shared_options:
            parser.add_argument("--json", action="store_true", help="print JSON")
        if "definitions" in shared_options:
            parser.add_argument(
                "--definitions",
                action="store_true",
                help="add WordNet's to any format; tables and pages show them if it is installed",
            )
        return parser

    word_options = ("model", "json", "definitions")
    parser = add_command(
        "disambiguate", "words", "rank a word's senses in a sentence", *word_options
    )
    parser.add_argument("sentence")
    parser.add_argument("word")
    parser.add_argument("--pos", help="n, v, a, r or a tag; by default the context decides")
    parser.add_argument(
        "--occurrence", type=int, default=0, metavar="N", help="which match, from 0"
    )
    parser.add_argument(
        "--among",
        action="append",
        metavar="SENSE",
        help="a sense or supersense to choose from; repeat it",
    )
    parser.add_argument(
        "--explain", action="store_true", help="weigh the evidence over the runner-up"
    )
    parser.add_argument(
        "--against", metavar="SENSE", help="explain against this sense or supersense"
    )

    parser = add_command("senses", "words", "list a word's senses", *word_options)
    parser.add_argument("word")
    parser.add_argument("--pos", help="n, v, a, r or a tag")
    parser.add_argument(
        "--features",
        type=int,
        nargs="?",
        const=10,
        metavar="N",
        help="add each sense's N most indicative words",
    )

    parser = add_command(
        "annotate", "annotate", "give every content word of a text a sense", "model", "definitions"
    )
    _add_document_options(
        parser, "text", "html", "xhtml", "epub", "markdown", "srt", "vtt", "raganato"
    )
    formats = ("table", "jsonl", "csv", "conllu", "html", "keys", "text")
    parser.add_argument(
        "--format",
        choices=formats,
        help="by default table on a terminal, or else jsonl; text is what offsets count",
    )
    parser.add_argument(
        "--json",
        dest="format",
        action="store_const",
        const="jsonl",
        help="the same as --format jsonl",
    )
    parser.add_argument(
        "--min-probability",
        type=float,
        default=0.0,
        metavar="P",
        help="leave out answers less probable than P",
    )
    parser.add_argument(
        "--word",
        dest="words",
        action="append",
        metavar="WORD",
        help="only this word, in any inflection; repeat it",
    )
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="processes to use")

    parser = add_command("concordance", "annotate", "show one word's uses, by sense", "model")
    parser.add_argument("word")
    _add_document_options(parser, "text", "html", "xhtml", "epub", "markdown", "srt", "vtt")
    parser.add_argument(
        "--format",
        choices=("table", "html", "csv", "jsonl"),
        default="table",
        help="csv and jsonl hold every use, and can be corrected and trained on",
    )
    parser.add_argument(
        "--lines",
        type=int,
        metavar="N",
        help="to show of each sense; by default 20, or 500 in html",
    )

    _add_label_options(add_command("label", "label", "label a word's uses on a local web page"))

    parser = add_command(
        "train", "corpora", "train a model on a labelled corpus or a glossary", "json"
    )
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    _add_overwrite_option(parser)
    _add_reading_options(parser, required=False)
    _add_training_options(parser, "training")

    parser = add_command("evaluate", "corpora", "score a model, or cross-validate", "model", "json")
    parser.add_argument(
        "--folds", type=int, metavar="N", help="cross-validate on the corpus instead"
    )
    parser.add_argument("--seed", type=int, default=0, help="for the folds and the interval")
    parser.add_argument(
        "--plain-text",
        action="store_true",
        help="give the model no lemmas, parts of speech or spans",
    )
    _add_reading_options(parser)
    _add_training_options(parser, "training, with --folds")

    parser = add_command("vectors", "corpora", "write a corpus as feature vectors")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the file to write")
    _add_overwrite_option(parser)
    _add_reading_options(parser)
    _add_feature_options(parser, "features")

    parser = add_command("classify", "classify", "train and test on files of feature vectors")
    parser.add_argument("training_data")
    parser.add_argument("test_data")
    parser.add_argument(
        "--method",
        choices=("add-one", "bernoulli"),
        default="add-one",
        help="add-one is multinomial",
    )
    _add_smoothing_options(parser, "smoothing")
    parser.add_argument("--model-file", metavar="FILE", help="write the probabilities here")
    parser.add_argument("--sys-output", metavar="FILE", help="write each row's posteriors here")
    _add_overwrite_option(parser)
    parser.add_argument("--encoding", help="of every input file; by default it is detected")

    parser = add_command("download", "words", "install NLTK's data, for definitions or training")
    parser.add_argument("package", nargs="?", choices=("wordnet", "semcor"), help="by default both")
    return root


def _add_document_options(parser: ArgumentParser, *formats: str) -> None:
    files = parser.add_argument(
        "files", nargs="+", metavar="FILE", help="files or directories; by default standard input"
    )
    files.required = False  # nargs="*" would refuse files after an option that follows the word
    parser.add_argument(
        "--input-format",
        choices=formats,
        help="by default it is recognised from each file's name and start",
    )
    parser.add_argument("--encoding", help="of every input file; by default it is detected")


def _add_label_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("word")
    add("files", nargs="+", metavar="FILE", help="documents, or directories of them")
    add("-o", "--output", required=True, metavar="CORPUS", help="the CSV file to make or add to")
    senses = parser.add_mutually_exclusive_group().add_argument
    senses("--glossary", metavar="FILE", help="offer this file's senses, not WordNet's")
    senses("--no-wordnet", action="store_true", help="offer only the senses that you name")
    senses("--pos", help="offer only WordNet's senses in this part of speech: n, v, a or r")
    add("--language", choices=("en", "none"), default="en", help="none turns off English")
    add("--encoding", help="of the documents, and of a corpus or glossary that is not Unicode")
    add("--port", type=int, default=0, metavar="N", help="by default any that is free")
    add("--no-browser", action="store_true", help="only print the page's address")


def _add_overwrite_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace an existing file of another kind"
    )


def _add_reading_options(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "corpus", nargs=None if required else "?", help="a file, a directory, or semcor"
    )
    add = parser.add_argument_group("reading").add_argument
    add("--input-format", metavar="FORMAT", help="by default it is recognised from the file")
    add("--word", help="the word, for a file that does not name it")
    add("--encoding", help="of the corpus, glossary and text files; by default it is detected")
    add("--keys", metavar="FILE", help="the answers to an XML corpus, if they are not beside it")
    add("--label-case", choices=("merge", "keep"), help="for labels that differ only in case")
    add("--skip-bad-rows", action="store_true", help="report bad rows and go on")


def _add_training_options(parser: ArgumentParser, title: str) -> None:
    add = parser.add_argument_group(title).add_argument
    add("--method", choices=("informed", "add-one", "bernoulli"), help="by default informed")
    add("--glossary", metavar="FILE", help="a table of words, senses and definitions")
    add(
        "--text",
        metavar="PATH",
        action="append",
        type=Path,
        help="an unlabelled file or directory; repeat it",
    )
    add("--base", metavar="MODEL", help="add to this model; 'default' is the shipped one")
    add(
        "--vocabulary",
        metavar="N|WORDS",
        help="the N most frequent words, or word,word,… (not for informed)",
    )
    _add_feature_options(parser, "features (all but --language are for add-one and bernoulli)")
    _add_smoothing_options(parser, "smoothing, for add-one and bernoulli")


def _add_feature_options(parser: ArgumentParser, title: str) -> None:
    add = parser.add_argument_group(title).add_argument
    add("--language", choices=("en", "none"), help="none turns off all that is English")
    add("--window", type=int, metavar="N", help="tokens on each side; by default the sentence")
    add(
        "--keep-stop-words",
        dest="stop_words",
        action="store_const",
        const=False,
        help="count function words too",
    )
    add(
        "--no-lemmatize",
        dest="lemmatize",
        action="store_const",
        const=False,
        help="count words as they are inflected",
    )


def _add_smoothing_options(parser: ArgumentParser, title: str) -> None:
    add = parser.add_argument_group(title).add_argument
    add("--delta", type=float, help="added to feature counts; by default 1")
    add("--prior-delta", type=float, metavar="DELTA", help="added to class counts; by default 0")
