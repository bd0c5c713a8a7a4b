"""A sense-tagged corpus as feature vectors, for MALLET or a student's own classifier."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from wsd.corpus import read_corpus
from wsd.corpus.reading import Source
from wsd.files import OutputKind, StrPath, write_output
from wsd.lexicon.lexicon import load_lexicon
from wsd.pipeline.context import Contexts
from wsd.progress import track_progress
from wsd.training.train import make_textbook_classifier


def write_vectors(
    corpus: Source,
    path: StrPath,
    *,
    language: str | None = "en",
    window: int | None = None,
    stop_words: bool | Iterable[str] | None = None,
    lemmatize: bool | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> None:
    """Write a line of `label feature:count …` for each example: the bag that add-one counts.

    The options are those of `train`. Spaces and colons in a label become underscores.

    overwrite: replace an existing file even if it is not a file of vectors.
    """
    lexicon = load_lexicon(language)
    feature_window = make_textbook_classifier(
        "add-one", lexicon, window=window, stop_words=stop_words, lemmatize=lemmatize
    ).window
    batches = read_corpus(corpus, **reading).iter_located(lexicon, feature_window.reach)
    with (
        write_output(path, OutputKind.VECTORS, overwrite=overwrite) as temporary_path,
        temporary_path.open("w", encoding="utf-8") as file,
    ):
        for batch, located in track_progress(batches, "Writing vectors"):
            contexts = Contexts.from_targets(lexicon, located.targets)
            rows, tokens = feature_window.find_tokens(contexts)
            names = feature_window.get_names(contexts, tokens)
            bounds = rows.searchsorted(range(len(contexts) + 1))
            for row, (first, last) in zip(
                located.rows.tolist(), pairwise(bounds.tolist()), strict=True
            ):
                file.writelines(
                    format_vector(label, names[first:last]) for label in batch.senses[row]
                )


def format_vector(label: str, features: list[str]) -> str:
    r"""Return a bag of features as one line.

    >>> format_vector("sea fish", ["lake", "catch", "lake"])
    'sea_fish catch:1 lake:2\n'
    """
    pairs = (f"{feature}:{count}" for feature, count in sorted(Counter(features).items()))
    return " ".join([re.sub(r"[\s:]", "_", label), *pairs]) + "\n"
