"""Rebuild the lexicon and the default model. See docs/building.md."""

import argparse
from pathlib import Path

from wsd.build.stages import (
    INITIAL_VECTORS_FILE,
    INTERLINGUAL_INDEX_FILE,
    TEXT_DIRECTORY,
    Build,
    BuildConfig,
)
from wsd.corpus.detection import plan_semcor
from wsd.lexicon.lexicon import DATA_DIRECTORY
from wsd.lexicon.nltk_data import download_corpus

_INPUTS = (
    TEXT_DIRECTORY,
    "masc-senses",
    "gloss-corpus",
    INTERLINGUAL_INDEX_FILE,
    INITIAL_VECTORS_FILE,
)


def main() -> None:
    """Run the stages whose results are not in the work directory yet, and write the files."""
    parser = argparse.ArgumentParser(prog="python -m wsd.build", description=__doc__)
    parser.add_argument("data", type=Path, help=f"a directory that has {', '.join(_INPUTS)}")
    parser.add_argument("work", type=Path, help="a directory for the stages' results")
    parser.add_argument("--tests", type=Path, help="a file of sentences to exclude, one to a line")
    parser.add_argument(
        "--output",
        type=Path,
        default=DATA_DIRECTORY,
        help="the output directory (default: wsd/data)",
    )
    options = parser.parse_args()
    if missing := [name for name in _INPUTS if not (options.data / name).exists()]:
        parser.error(f"{options.data} lacks {', '.join(missing)}: see docs/building.md")
    if not any((options.data / TEXT_DIRECTORY).glob("*.txt.xz")):
        parser.error(f"{options.data / TEXT_DIRECTORY} has no .txt.xz files: see docs/building.md")
    if options.tests and not options.tests.is_file():
        parser.error(f"--tests must be a file, got {options.tests}")
    tests = options.tests.read_text(encoding="utf-8").splitlines() if options.tests else []
    for directory in (options.work, options.output):
        directory.mkdir(parents=True, exist_ok=True)
    for name in ("wordnet", "semcor"):
        download_corpus(name)
    semcor_files = [step[0] for step in plan_semcor() if isinstance(step, tuple)]
    Build(BuildConfig(options.data, options.work, semcor_files, tests)).write_files(options.output)


if __name__ == "__main__":
    main()
