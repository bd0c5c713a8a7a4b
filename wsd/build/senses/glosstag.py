"""Convert the WordNet Gloss Corpus from own-pt/glosstag's files to the rows that the build reads.

Usage: python -m wsd.build.senses.glosstag GLOSSTAG/data/ann DATA/gloss-corpus
"""

import argparse
import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

GLOSS_CORPUS_FILE = "wngt.jsonl.gz"


def convert_synset(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a row for the definition and for each example of one upstream record.

    A multiword is a "glob" token that has the senses, and "cf" tokens that name its id.
    """
    tokens: list[str] = []
    labels: list[dict[str, list[Any]]] = []
    multiwords: dict[str, list[int]] = {}
    for token in record["tokens"]:
        kind, *multiword_ids = token["kind"]
        if kind in ("def", "ex"):
            if token.get("action") == "close":
                labels = [label for label in labels if label["idx"] and label["keys"]]
                yield {
                    "synset_keys": record["keys"],
                    "part": kind,
                    "tokens": tokens,
                    "labels": labels,
                }
            tokens, labels, multiwords = [], [], {}
        elif kind == "glob":
            indices = multiwords.setdefault(multiword_ids[0], [])
            labels.append({"idx": indices, "keys": token.get("senses") or []})
        elif token.get("form"):
            for multiword_id in multiword_ids:
                multiwords.setdefault(multiword_id, []).append(len(tokens))
            labels.append({"idx": [len(tokens)], "keys": token.get("senses") or []})
            tokens.append(token["form"])


def convert_directory(input_directory: Path, output_directory: Path) -> None:
    """Convert every .jl file. Lines that are not valid JSON are reported and skipped."""
    paths = sorted(input_directory.glob("*.jl"))
    if not paths:
        raise FileNotFoundError(f"input_directory={input_directory} has no .jl files")
    output_directory.mkdir(parents=True, exist_ok=True)
    with gzip.open(output_directory / GLOSS_CORPUS_FILE, "wt", encoding="utf-8") as output:
        for path in paths:
            for number, line in enumerate(path.read_bytes().splitlines(), 1):
                try:
                    record = json.loads(line)
                except ValueError:
                    print(f"{path}:{number}: skipped invalid JSON", file=sys.stderr)
                else:
                    output.writelines(f"{json.dumps(row)}\n" for row in convert_synset(record))


def main() -> None:
    """Run the conversion from the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input_directory", type=Path)
    parser.add_argument("output_directory", type=Path)
    convert_directory(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
