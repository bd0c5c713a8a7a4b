"""The data, the process measurement and the table output that the benchmarks share."""

import lzma
import os
import platform
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import wsd

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("WSD_DATA", ROOT.parent / "shared" / "data")).resolve()
os.environ.setdefault("NLTK_DATA", str(DATA / "nltk_data"))
ALL = DATA / "all-words" / "ALL.data.xml"
GENRES = ("Wikipedia", "dialogue", "accented text")

_SENTENCE_BOUNDARY = re.compile(r"(?<=[a-z)\d][.?!])\s+(?=[A-Z])|\n")
_ACCENTED_LETTER = re.compile("[À-ÖØ-öø-ž]")
# A child process inherits its parent's peak memory, so a small launcher process starts it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
elapsed, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(elapsed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Measurement(NamedTuple):
    """The cost of one run. `peak_megabytes` is the resident set size of the whole process."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float = 0


def read_coarsewsd(split: str) -> dict[str, list[wsd.Example]]:
    """Return the "train" or "test" examples of each CoarseWSD word."""
    files = sorted((DATA / "coarsewsd").glob(f"*/{split}.data.txt"))
    return {file.parent.name: list(wsd.read_corpus(file)) for file in files}


def take_first_per_sense(examples: Iterable[wsd.Example], count: int) -> list[wsd.Example]:
    """Return the first `count` examples of each sense."""
    seen = Counter[object]()
    return [e for e in examples if not seen.update([e.senses]) and seen[e.senses] <= count]


def get_text(example: wsd.Example) -> str:
    """Return an example's sentence as a string."""
    return example.sentence if isinstance(example.sentence, str) else " ".join(example.sentence)


def read_text(size: int, genre: str = "Wikipedia") -> str:
    """Return `size` characters of a genre.

    genre: "Wikipedia", "dialogue" (Topical-Chat), or "accented text", which is the sentences of
        Wikipedia that contain an accented letter.
    """
    paths = sorted((DATA / "wikipedia").glob("*.txt.xz"), reverse=True)
    text = ""
    for path in [DATA / "text" / "topical-chat.txt.xz"] if genre == "dialogue" else paths:
        with lzma.open(path, "rt", encoding="utf-8") as file:
            if genre == "accented text":
                lines = "".join(filter(_ACCENTED_LETTER.search, file))
                text += " ".join(filter(_ACCENTED_LETTER.search, split_sentences(lines)))
            else:
                text += file.read(size - len(text))
        if len(text) >= size:
            return text[:size]
    raise ValueError(f"{DATA} has {len(text):,} characters of {genre}, fewer than size={size:,}")


def split_sentences(text: str) -> list[str]:
    """Split a text approximately, without filling any of this library's caches."""
    return [sentence for sentence in _SENTENCE_BOUNDARY.split(text) if sentence.strip()]


def run_python(*arguments: object, checkout: Path = ROOT) -> str:
    """Return the output of a new Python process, which imports `wsd` from `checkout`."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": f"{checkout}{os.pathsep}{ROOT / 'benchmarks'}",
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONSAFEPATH": "1",  # the working directory may be another checkout
    }
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, env=environment, text=True)


def compile_bytecode(*modules: str, checkout: Path = ROOT) -> None:
    """Cache the bytecode of `checkout` and of some other modules, so that no timing compiles it."""
    run_python("-m", "compileall", "-q", checkout / "wsd")
    run_python("-c", f"import {', '.join(['numpy', *modules])}")


def measure_process(*command: object, checkout: Path = ROOT) -> Measurement:
    """Run a command with its output discarded. This needs Linux."""
    output = run_python("-S", "-c", _LAUNCHER, *command, checkout=checkout)
    return Measurement(*map(float, output.split()))


def measure_command(*arguments: object, checkout: Path = ROOT) -> Measurement:
    """Run the `wsd` command of `checkout`."""
    return measure_process(sys.executable, "-m", "wsd", *arguments, checkout=checkout)


def format_duration(seconds: float) -> str:
    """Return a time to three significant figures, in µs, ms or s."""
    scale, unit = (
        (1e6, "µs") if seconds < 0.9995e-3 else (1e3, "ms") if seconds < 0.9995 else (1, "s")
    )
    return f"{seconds * scale:.3g} {unit}"


def format_size(size: int) -> str:
    """Return a number of characters in kB or MB."""
    return f"{size / 1e6:g} MB" if size >= 1e6 else f"{size / 1e3:g} kB"


def print_row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: str) -> None:
    """Start a Markdown table."""
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_machine() -> None:
    """Print what the timings depend on."""
    print(f"\n{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
