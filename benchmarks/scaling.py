"""Show how time and peak memory grow with the input, and time the rest of the interface."""

import argparse
import csv
import json
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat, timeit
from xml.sax.saxutils import quoteattr

import common
from common import (
    Measurement,
    format_duration,
    format_size,
    measure_command,
    print_header,
    print_row,
)
from workloads import measure_workload

import wsd

_TEXT_SIZE = 10_000_000  # characters that are read. A longer input repeats them
_DASK_DOCUMENT_COUNT = 50


def measure_growth(directory: Path, scale: float) -> None:
    """Time and peak memory at several input sizes, each in a new process."""
    path, text = directory / "input.txt", common.read_text(_TEXT_SIZE)
    line = text.translate(dict.fromkeys(map(ord, ".!?\n"), " "))
    words = text[: _TEXT_SIZE // 2].split()

    def write_text(source: str, size: int) -> Path:
        path.write_text(source * (size // len(source)) + source[: size % len(source)], "utf-8")
        return path

    def annotate_by_api(size: int) -> Measurement:
        return measure_workload("annotate", write_text(text, size))

    def annotate_by_command(source: str, size: int) -> Measurement:
        return measure_command("annotate", write_text(source, size), "--format", "jsonl")

    def train_by_api(row_count: int) -> Measurement:
        _write_csv(directory / "rows.csv", _iter_rows(words, row_count, 4))
        return measure_workload("file_training", directory / "rows.csv")

    def train_by_command(row_count: int, label_count: int = 4) -> Measurement:
        _write_csv(directory / "rows.csv", _iter_rows(words, row_count, label_count))
        return measure_command("train", directory / "rows.csv", "-o", directory / "model.wsd")

    format_rows = "{:,} rows".format
    series: dict[str, tuple[Callable[[int], Measurement], Callable[[int], str], range]] = {
        "`wsd.annotate`": (annotate_by_api, format_size, range(5, 8)),
        "`wsd annotate`": (partial(annotate_by_command, text), format_size, range(5, 9)),
        "`wsd annotate`, one line with no full stop": (
            partial(annotate_by_command, line),
            format_size,
            range(6, 8),
        ),
        "`wsd.train`": (train_by_api, format_rows, range(4, 7)),
        "`wsd train`": (train_by_command, format_rows, range(4, 7)),
        "`wsd train`, 20 rows for each label": (
            lambda label_count: train_by_command(20 * label_count, label_count),
            "{:,} labels".format,
            range(2, 4),
        ),
    }
    print_header("Work", "Input", "Time", "Ratio to the row above", "Peak memory")
    for name, (measure, format_input, exponents) in series.items():
        previous_seconds = None
        for size in (max(2, round(scale * 10**exponent)) for exponent in exponents):
            seconds, _, megabytes = measure(size)
            ratio = f"{seconds / previous_seconds:.1f}" if previous_seconds else ""
            print_row(
                name, format_input(size), format_duration(seconds), ratio, f"{megabytes:.0f} MB"
            )
            previous_seconds = seconds


def measure_dask(directory: Path, scale: float) -> None:
    """`dask_parquet.py` on a directory of text files, with the cluster's start-up."""
    from pyarrow.dataset import dataset

    text, inputs = common.read_text(round(scale * _TEXT_SIZE)), directory / "documents"
    inputs.mkdir()
    common.compile_bytecode("dask.dataframe", "dask.distributed")
    size = len(text) // _DASK_DOCUMENT_COUNT
    for index in range(_DASK_DOCUMENT_COUNT):
        (inputs / f"{index}.txt").write_text(text[index * size : (index + 1) * size], "utf-8")
    print_header("Dask workers", "Input", "Time", "Rows of Parquet")
    for worker_count in (1, 2):
        script, output = (
            common.ROOT / "benchmarks" / "dask_parquet.py",
            directory / str(worker_count),
        )
        run = common.measure_process(
            sys.executable, script, inputs, output, "--workers", worker_count
        )
        print_row(
            worker_count,
            f"{format_size(len(text))} in {_DASK_DOCUMENT_COUNT} files",
            format_duration(run.wall_seconds),
            f"{dataset(output).count_rows():,}",
        )


def measure_calls(directory: Path, scale: float) -> None:
    """The other calls, as the best of three in one process, and the other commands."""
    import spacy

    bass, large = common.ROOT / "corpora" / "bass.csv", common.read_coarsewsd("train")["pitcher"]
    prediction, model = wsd.disambiguate("He caught a huge bass.", "bass"), wsd.train(bass)
    text, nlp = common.read_text(round(scale * 100_000)), spacy.blank("en")
    sentences, size = common.split_sentences(text), format_size(len(text))
    nlp.add_pipe("wsd")
    calls: dict[str, Callable[[], object]] = {
        "`explain`": prediction.explain,
        "`definition`": lambda: prediction.sense.definition,
        "`train` on 200 rows": lambda: wsd.train(bass),
        "The same with `base=wsd.load()`": lambda: wsd.train(bass, base=wsd.load()),
        "`save`": lambda: model.save(directory / "model.wsd"),
        "`load`": lambda: wsd.load(directory / "model.wsd"),
        "`cross_validate` on 200 rows": lambda: wsd.cross_validate(bass),
        f"`cross_validate` on {len(large):,} rows": lambda: wsd.cross_validate(large),
        "`evaluate` on ALL": lambda: wsd.evaluate(wsd.load(), common.ALL),
        "The spaCy component on one sentence": lambda: nlp("He caught a huge bass."),
        f"The spaCy component on {size}, by `nlp.pipe`": lambda: list(nlp.pipe(sentences)),
    }
    print_header("Call", "Time")
    for name, call in calls.items():
        print_row(name, format_duration(min(repeat(call, repeat=3, number=1))))
    (path := directory / "text.txt").write_text(text, "utf-8")
    for name, arguments in {
        "`wsd --help`": ["--help"],
        "The first `definition`, from process start": ["senses", "bass", "--definitions"],
        f"`wsd annotate` on {size}": ["annotate", path],
        "The same with `--word`": ["annotate", path, "--word", "state"],
        "`wsd concordance` on it": ["concordance", "state", path],
    }.items():
        seconds = min(measure_command(*arguments).wall_seconds for _ in range(3))
        print_row(name, format_duration(seconds))


def measure_readers(directory: Path, scale: float) -> None:
    """Each corpus reader on a second pass, validation included."""
    examples = list(chain.from_iterable(common.read_coarsewsd("train").values()))
    examples = examples[: round(scale * len(examples))]
    rows = [
        {"sentence": common.get_text(e), "word": e.word, "sense": e.senses[0]} for e in examples
    ]
    _write_csv(directory / "a.csv", [list(row.values()) for row in rows])
    (directory / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    word_lists = [[token for token in e.sentence if token.isalpha()] for e in examples]
    lines = (" ".join([*words, "[bass|fish]\n"]) for words in word_lists)
    (directory / "a.txt").write_text("".join(lines), "utf-8")
    target = '<word surface_form="bass" wn30_key="bass%1:13:02::"/>'
    contexts = ("".join(f"<word surface_form={quoteattr(w)}/>" for w in ws) for ws in word_lists)
    sentences = "".join(f"<sentence>{context}{target}</sentence>\n" for context in contexts)
    (directory / "a.xml").write_text(f"<corpus><document>{sentences}</document></corpus>", "utf-8")
    print_header("Reader", "Examples a second")
    for name, source in {
        "CSV": directory / "a.csv",
        "JSON Lines": directory / "a.jsonl",
        "Inline tags": directory / "a.txt",
        "UFSAC": directory / "a.xml",
        "Raganato": common.ALL,
        "Senseval": common.DATA / "nltk_data" / "corpora" / "senseval.zip",
        "CoarseWSD": common.DATA / "coarsewsd",
        "SemCor": "semcor",
    }.items():
        count_examples = partial(_count_items, wsd.read_corpus(source))
        rate = count_examples() / timeit(count_examples, number=1)
        print_row(name, f"{round(rate, -3):,.0f}")


def _count_items(items: Iterable[object]) -> int:
    return sum(1 for _ in items)


def _iter_rows(words: list[str], row_count: int, label_count: int) -> Iterator[Sequence[object]]:
    """Yield random windows of 20 words with "bass" in the middle, and labels in rotation."""
    generator = random.Random(0)
    for row in range(row_count):
        middle = generator.randrange(10, len(words) - 10)
        sentence = " ".join([*words[middle - 10 : middle], "bass", *words[middle : middle + 10]])
        yield sentence, "bass", row % label_count


def _write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(chain([["sentence", "word", "sense"]], rows))


def main() -> None:
    """Print the tables that the command line selects."""
    tables = {
        "growth": measure_growth,
        "dask": measure_dask,
        "calls": measure_calls,
        "readers": measure_readers,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", choices=tables, help="default: all")
    parser.add_argument(
        "--scale", type=float, default=1, help="multiply the sizes of the generated inputs by this"
    )
    options = parser.parse_args()
    common.compile_bytecode()
    for name in options.tables or tables:
        with TemporaryDirectory() as directory:
            tables[name](Path(directory), options.scale)
    common.print_machine()


if __name__ == "__main__":
    main()
