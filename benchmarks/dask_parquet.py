"""Annotate a directory of documents on a local Dask cluster, and write the senses as Parquet.

Usage: python dask_parquet.py INPUT_DIRECTORY OUTPUT_DIRECTORY [--workers N]

It needs `pip install "dask[dataframe,distributed]"`. Each document becomes one Parquet file, and
`pandas.read_parquet(OUTPUT_DIRECTORY)` reads them all as one table.
"""

import argparse
import sys
from pathlib import Path

import dask.dataframe as dd
import pandas as pd
from dask.distributed import Client

import wsd
from wsd.documents import Document, read_documents

DTYPES = {
    "file": "string",
    "start": "int64",
    "end": "int64",
    "text": "string",
    "lemma": "string",
    "sense": "string",
    "probability": "float64",
}


def annotate_document(document: Document) -> pd.DataFrame:
    """Return a row for each word. The offsets count the characters of the extracted prose."""
    frame = wsd.annotate("".join(document.pieces())).to_frame().assign(file=document.name)
    return frame[list(DTYPES)].astype(DTYPES)  # so that an empty document has the same schema


def main() -> None:
    """Run one task for each document."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("input_directory", type=Path)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--workers", type=int, help="processes (default: one for each core)")
    options = parser.parse_args()
    if any(options.output_directory.glob("*")):  # an earlier run's files would join the table
        sys.exit(f"output_directory must be empty or absent, got {options.output_directory}")
    if not (documents := list(read_documents(options.input_directory))):
        sys.exit(f"input_directory has no documents: {options.input_directory}")
    with Client(
        host="127.0.0.1", n_workers=options.workers, threads_per_worker=1, dashboard_address=None
    ):
        table = dd.from_map(annotate_document, documents, meta=list(DTYPES.items()))
        table.to_parquet(options.output_directory, write_index=False)


if __name__ == "__main__":
    main()
