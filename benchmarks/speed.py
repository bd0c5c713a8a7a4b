"""Time this library and its peers in one run, and print the ratios.

Each timing is a first pass in a new process, through the public API or the command. A ratio above 1
favours this library. The ratio of CPU times is the steadier one on a busy machine.
"""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

import common
from common import Measurement, format_size, measure_command, measure_process
from workloads import WARM_UP_SENTENCE, measure_workload

DEFAULT_RELEASE = "e4a72a6"  # the last commit before the run time was rebuilt around arrays
DEFAULT_GROUPS = ("start", "annotate", "command", "training", "call", "html", "concordance")
EXTRA_GROUPS = ("batch", "homework", "jobs", "semcor")

_LESK = "NLTK `lesk`"
_REPEAT_BUDGET_SECONDS = 4  # a process is not repeated once its runs have taken this long in all
_MAX_CHARACTERS_PER_ROW = 170  # an upper bound on the mean length of Wikipedia's sentences


class SpeedBenchmark:
    """Each `compare_GROUP` method prints one group of rows."""

    def __init__(self, directory: Path, options: argparse.Namespace) -> None:
        self._directory, self._options = directory, options

    def compare_start(self) -> None:
        """Process start to the first answer."""
        program = f"from nltk.wsd import lesk; lesk({WARM_UP_SENTENCE.split()}, 'bass')"
        peer = self._measure_best(measure_process, sys.executable, "-c", program)
        program = f"import wsd; wsd.disambiguate({WARM_UP_SENTENCE!r}, 'bass').sense.id"
        own = self._measure_best(measure_process, sys.executable, "-c", program)
        _print_comparison("Start to first answer, by `import wsd`", _LESK, peer, own)
        command = self._measure_best(measure_command, "disambiguate", WARM_UP_SENTENCE, "bass")
        _print_comparison("Start to first answer, by the command", _LESK, peer, command)
        sizes = peer.peak_megabytes, own.peak_megabytes
        cells = (f"{size:.0f} MB" for size in sizes)
        common.print_row("Its peak memory", _LESK, *cells, _format_ratio(*sizes), "")

    def compare_annotate(self) -> None:
        """`annotate`, reading each `sense.id`."""
        for size, genre in self._select_inputs(
            (1_000_000, "Wikipedia"),
            (300_000, "dialogue"),
            (300_000, "accented text"),
            (5_000, "Wikipedia"),
        ):
            path = self._write_text(size, genre)
            _print_comparison(
                f"`annotate` on {format_size(size)} of {genre}",
                "`NLTKWordTokenizer` and `lesk`",
                self._measure_best(measure_workload, "lesk_annotate", path),
                self._measure_best(measure_workload, "annotate", path),
            )

    def compare_command(self) -> None:
        """`wsd annotate`, to JSON Lines."""
        for size, genre in self._select_inputs(
            (10_000_000, "Wikipedia"),
            (300_000, "dialogue"),
            (300_000, "accented text"),
            (5_000, "Wikipedia"),
        ):
            name = f"`wsd annotate` to JSON Lines, on {format_size(size)} of {genre}"
            arguments = "annotate", self._write_text(size, genre), "--format", "jsonl"
            self._compare_with_release(name, measure_command, *arguments)

    def compare_training(self) -> None:
        """Training on some rows, and then predicting as many others."""
        for row_count, genre in self._select_inputs(
            (3_000, "Wikipedia"), (100_000, "Wikipedia"), (3_000, "dialogue")
        ):
            path = self._write_rows(make_rows(2 * row_count, genre))
            peer = self._measure_best(measure_workload, "sklearn_training", path)
            for name, method in {"Add-one": "add-one", "The default method": "informed"}.items():
                _print_comparison(
                    f"{name}, training and predicting, {row_count:,} rows of {genre}",
                    "`CountVectorizer` and `MultinomialNB`",
                    peer,
                    self._measure_best(measure_workload, "training", path, method),
                )

    def compare_call(self) -> None:
        """One `disambiguate` call on a string. No sentence is used twice."""
        with (common.ROOT / "benchmarks" / "everyday.csv").open(encoding="utf-8") as file:
            everyday = [(row["sentence"], row["word"], "") for row in csv.DictReader(file)]
        wikipedia = make_rows(400, "Wikipedia")
        for name, row_sets in {
            "short sentences and various words": [everyday],
            "accented text": [make_rows(200, "accented text")],
            "an add-one model": [wikipedia[200:], wikipedia[:200]],
        }.items():
            self._compare_with_release(
                f"One `disambiguate` call, {name}",
                measure_workload,
                "calls",
                *map(self._write_rows, row_sets),
                call_count=len(row_sets[0]),
            )

    def compare_html(self) -> None:
        """The page that explains every word."""
        for size, genre in self._select_inputs((1_000_000, "Wikipedia"), (20_000, "dialogue")):
            name = f"`wsd annotate --format html` on {format_size(size)} of {genre}"
            arguments = "annotate", self._write_text(size, genre), "--format", "html"
            self._compare_with_release(name, measure_command, *arguments)

    def compare_concordance(self) -> None:
        """A concordance of a common word, by the API and by the command."""
        for genre, word in {"Wikipedia": "state", "dialogue": "play"}.items():
            path = self._write_text(1_000_000, genre)
            name = f'`concordance` of "{word}" in 1 MB of {genre}'
            self._compare_with_release(name, measure_workload, "concordance", path, word)
        name = "The same by the command, start-up included"
        self._compare_with_release(name, measure_command, "concordance", word, path)

    def compare_batch(self) -> None:
        """`disambiguate_many` on token lists."""
        peer, own = (self._measure_best(measure_workload, name) for name in ("lesk_batch", "batch"))
        _print_comparison("ALL's 7,253 targets in a batch", _LESK, peer, own)

    def compare_homework(self) -> None:
        """The multinomial homework, at the course's size."""
        arguments = *write_homework_vectors(self._directory), 1, 0.5
        peer, own = (
            self._measure_best(
                measure_process,
                *program,
                *arguments,
                *(self._directory / f"{name}.{suffix}" for suffix in ("model", "output")),
            )
            for name, program in {
                "peer": [sys.executable, common.ROOT / "benchmarks" / "sklearn_nb2.py"],
                "own": [common.ROOT / "scripts" / "build_NB2.sh"],
            }.items()
        )
        _print_comparison("`build_NB2.sh`", "the same in scikit-learn", peer, own)

    def compare_jobs(self) -> None:
        """Two worker processes against one."""
        arguments = "annotate", self._write_text(10_000_000, "Wikipedia"), "--jobs"
        one, two = (self._measure_best(measure_command, *arguments, count) for count in (1, 2))
        _print_comparison("`wsd annotate --jobs 2` on 10 MB", "`--jobs 1`", one, two)

    def compare_semcor(self) -> None:
        """Add-one training from SemCor's XML."""
        program = "from nltk.corpus import semcor; sum(1 for _ in semcor.tagged_sents(tag='sem'))"
        peer = self._measure_best(measure_process, sys.executable, "-c", program)
        arguments = "train", "semcor", "--method", "add-one", "-o", self._directory / "semcor.wsd"
        own = self._measure_best(measure_command, *arguments)
        _print_comparison("Add-one training on SemCor", "NLTK's reader alone", peer, own)

    @cached_property
    def _release_checkout(self) -> Path:
        """The release's directory. A commit is extracted from git."""
        release, checkout = self._options.release, Path(self._options.release).resolve()
        if not (checkout / "wsd").is_dir():
            archive, checkout = self._directory / "release.tar", self._directory / "release"
            command = ["git", "-C", common.ROOT, "archive", "-o", archive, release, "wsd"]
            if subprocess.run(command).returncode:
                sys.exit(f"--release must be a checkout or a git commit, got {release!r}")
            shutil.unpack_archive(archive, checkout)
        common.compile_bytecode(checkout=checkout)
        return checkout

    def _compare_with_release(
        self,
        name: str,
        measure: Callable[..., Measurement],
        *arguments: object,
        call_count: int = 1,
    ) -> None:
        peer = self._measure_best(partial(measure, checkout=self._release_checkout), *arguments)
        own = self._measure_best(measure, *arguments)
        _print_comparison(name, f"release {self._options.release}", peer, own, call_count)

    def _measure_best(self, measure: Callable[..., Measurement], *arguments: object) -> Measurement:
        """Return the minimum of each figure over several new processes."""
        deadline, runs = monotonic() + _REPEAT_BUDGET_SECONDS, [measure(*arguments)]
        while len(runs) < self._options.repeats and monotonic() < deadline:
            runs.append(measure(*arguments))
        return Measurement(*map(min, zip(*runs, strict=True)))

    def _select_inputs(self, *inputs: tuple[int, str]) -> list[tuple[int, str]]:
        """Return the (size, genre) pairs that `--genre` and `--max-size` allow."""
        genre, max_size = self._options.genre, self._options.max_size
        sizes = ((min(size, max_size), name) for size, name in inputs if genre in (None, name))
        return list(dict.fromkeys(sizes))

    def _write_text(self, size: int, genre: str) -> Path:
        path = self._directory / f"{genre}-{size}.txt"
        if not path.exists():
            path.write_text(common.read_text(size, genre), "utf-8")
        return path

    def _write_rows(self, rows: list[tuple[str, str, str]]) -> Path:
        path = self._directory / f"rows-{hash(tuple(rows))}.json"
        path.write_text(json.dumps(rows), "utf-8")
        return path


def make_rows(row_count: int, genre: str) -> list[tuple[str, str, str]]:
    """Return sentences with "bass" inserted into each, and one of four labels at random."""
    generator, rows = random.Random(0), []
    text = common.read_text(_MAX_CHARACTERS_PER_ROW * row_count, genre)
    for words in map(str.split, common.split_sentences(text)[:row_count]):
        words.insert(generator.randrange(len(words)), "bass")
        rows.append((" ".join(words), "bass", generator.choice("abcd")))
    return rows


def write_homework_vectors(directory: Path) -> list[Path]:
    """Write random training and test vectors of LING572's size, and return their paths."""
    generator, features = random.Random(0), range(33_000)
    weights = [1 / (rank + 10) for rank in features]
    for name, document_count in (("train", 2_700), ("test", 300)):
        drawn = generator.choices(features, weights, k=370 * document_count)
        with (directory / name).open("w") as file:
            for index, document in enumerate(batched(drawn, 370)):
                label, counts = index % 3, Counter(document)
                print(f"c{label}", *(f"w{f + label}:{n}" for f, n in counts.items()), file=file)
    return [directory / "train", directory / "test"]


def _format_ratio(peer: float, own: float) -> str:
    return f"{peer / own:.2g}" if peer / own < 10 else f"{peer / own:.0f}"


def _print_comparison(
    name: str, peer_name: str, peer: Measurement, own: Measurement, call_count: int = 1
) -> None:
    common.print_row(
        name,
        peer_name,
        *(common.format_duration(side.wall_seconds / call_count) for side in (peer, own)),
        _format_ratio(peer.wall_seconds, own.wall_seconds),
        _format_ratio(peer.cpu_seconds, own.cpu_seconds),
    )


def main() -> None:
    """Print the groups of rows that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "groups",
        nargs="*",
        choices=DEFAULT_GROUPS + EXTRA_GROUPS,
        help=f"default: all but {', '.join(EXTRA_GROUPS)}",
    )
    parser.add_argument(
        "--release",
        default=DEFAULT_RELEASE,
        help="the earlier release, as a checkout's path or a git commit (default: %(default)s)",
    )
    parser.add_argument(
        "--repeats",
        type=int,
        default=3,
        help="the most processes for one timing, of which the fastest counts (default: 3)",
    )
    parser.add_argument(
        "--genre",
        choices=common.GENRES,
        help="only this genre's rows of annotate, command, training and html",
    )
    parser.add_argument(
        "--max-size",
        type=int,
        default=sys.maxsize,
        help="truncate the inputs of those groups to this many characters or rows",
    )
    options = parser.parse_args()
    common.compile_bytecode("nltk.wsd", "sklearn.naive_bayes")
    common.print_header("Work", "Peer", "Peer takes", "wsd takes", "Ratio", "Ratio of CPU times")
    with TemporaryDirectory() as directory:
        benchmark = SpeedBenchmark(Path(directory), options)
        for group in options.groups or DEFAULT_GROUPS:
            getattr(benchmark, f"compare_{group}")()
    common.print_machine()


if __name__ == "__main__":
    main()
