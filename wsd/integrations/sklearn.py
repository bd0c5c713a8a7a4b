"""A scikit-learn classifier of senses."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

import wsd
from wsd.corpus import Example
from wsd.corpus.cells import is_null, parse_senses
from wsd.corpus.labels import canonicalize_labels
from wsd.display.columns import encode_senses
from wsd.model.prediction import group_predictions

# The columns of a data frame that say where the word is, or add to its context.
_OPTIONAL_COLUMNS = ("occurrence", "span", "start", "end", "lemma", "pos", "before", "after")


class SenseClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`wsd.train` as an estimator, with the same options.

    With `word`, X holds sentences. Without it, X holds (sentence, word) pairs. A data frame has
    those as its only columns, or as columns named "sentence" and "word". Beside those, it may have
    a corpus's "occurrence", "span", "start", "end", "lemma", "pos", "before" and "after".

    After `fit`, `model_` is the `wsd.Model`, and `classes_` are the labels in sorted order.
    """

    def __init__(
        self,
        word: str | None = None,
        *,
        method: str | None = None,
        language: str | None = "en",
        window: int | None = None,
        stop_words: bool | Iterable[str] | None = None,
        lemmatize: bool | None = None,
        vocabulary: int | Iterable[str] | None = None,
        delta: float | None = None,
        prior_delta: float | None = None,
    ) -> None:
        self.word = word
        self.method = method
        self.language = language
        self.window = window
        self.stop_words = stop_words
        self.lemmatize = lemmatize
        self.vocabulary = vocabulary
        self.delta = delta
        self.prior_delta = prior_delta

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array = True, bool(self.word)
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Train on the rows of X and their senses."""
        examples, classes, codes = self._read_examples(X), *_encode_targets(y)
        check_consistent_length(examples, codes)
        labels = _make_labels(classes.tolist())
        pairs = {(e.lemma or e.word, code) for e, code in zip(examples, codes, strict=True)}
        columns = {(self._get_sense_id(word, labels[code]), code) for word, code in pairs}
        if len(dict(columns)) < len(columns):  # such as a synset's name and its sense key
            labels = list(map(str, range(len(classes))))
            columns = {(label, code) for code, label in enumerate(labels)}
        rows = [replace(e, senses=(labels[code],)) for e, code in zip(examples, codes, strict=True)]
        options = {name: value for name, value in self.get_params().items() if name != "word"}
        self.model_ = wsd.train(rows, label_case="keep", **options)
        self.classes_, self._columns_by_id = classes, dict(columns)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return (rows, classes) posteriors, renormalised over the labels that `fit` saw."""
        check_is_fitted(self)
        predictions, first_row = self.model_.disambiguate_many(self._read_examples(X)), 0
        table = np.zeros((len(predictions), len(self.classes_) + 1))  # the last is for other senses
        for results in group_predictions(predictions):
            posteriors = results.posteriors
            senses = encode_senses(results, posteriors.senses)
            columns = senses.map_values(lambda s: self._columns_by_id.get(s.id, -1)).to_list()
            cells = first_row + posteriors.targets, columns
            np.add.at(table, cells, np.exp(posteriors.log_posteriors))
            first_row += len(results)
        table = table[:, :-1]
        table[~table.any(axis=1)] = 1
        return table / table.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Any:
        """Return the most probable label of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _get_sense_id(self, word: str, label: str) -> str:
        return canonicalize_labels(word, [label])[0] if self.language else label

    def _read_examples(self, X: Any) -> list[Example]:
        if isinstance(X, str):
            raise wsd.UsageError("X must be a list of sentences, not one string: put it in a list")
        if hasattr(X, "columns"):
            names = ["sentence"] if self.word else ["sentence", "word"]
            is_named = set(names) <= set(X.columns)
            if is_named and (others := [name for name in _OPTIONAL_COLUMNS if name in X.columns]):
                corpus = wsd.read_corpus(X[names + others], word=self.word, labelled=False)
                examples = list(corpus.iter_unchecked()) if len(X) else []
                if len(examples) < len(X):
                    raise wsd.UsageError("X has an empty row: give each row a sentence")
                return examples
            X = (X[names] if is_named else X).to_numpy()
        if self.word:
            sentences = column_or_1d(X) if getattr(X, "ndim", 1) == 2 else X
            return list(map(Example, sentences, repeat(self.word), strict=False))
        rows = list(X)
        if any(
            isinstance(row, str) or not hasattr(row, "__len__") or len(row) != 2 for row in rows
        ):
            raise wsd.UsageError("X must hold (sentence, word) pairs: for sentences, give word=")
        return [Example(sentence, word) for sentence, word in rows]


def _encode_targets(y: Any) -> tuple[NDArray[Any], list[int]]:
    """Return the sorted classes and each row's index among them. Raise unless y is categorical."""
    # NumPy would convert a NaN in a list of strings to "nan", so the values are checked first.
    values = column_or_1d(np.asarray(y, object) if isinstance(y, list | tuple) else y)
    for row, value in enumerate(values.tolist()):
        if not isinstance(value, str) and is_null(value):
            raise wsd.UsageError(f"y must not contain NaN or None, got y[{row}]={value!r}")
    y = column_or_1d(y, warn=True)
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    return classes, codes.tolist()


def _make_labels(classes: list[Any]) -> list[str]:
    """Return a distinct label for each class, which reading a corpus leaves unchanged.

    A string is kept where possible, since its words, or its sense key, are evidence.
    """
    is_kept = [isinstance(c, str) and parse_senses(c, labelled=False) == (c,) for c in classes]
    prefix = ""
    while any(is_kept) and any(f"{prefix}{index}" in classes for index in range(len(classes))):
        prefix += "#"
    return [c if is_kept[index] else f"{prefix}{index}" for index, c in enumerate(classes)]
