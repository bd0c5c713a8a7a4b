"""Running the pipeline and the classifier: on a caller's queries, and on blocks of running text."""

from collections.abc import Iterable, Iterator
from itertools import islice
from numbers import Real
from operator import attrgetter
from typing import Any

from wsd.errors import ImpossibleContextError, TargetNotFoundError, UsageError, WSDError
from wsd.model.prediction import Prediction, Predictions, make_predictions
from wsd.model.results import Results
from wsd.model.scoring import FittedModel
from wsd.pipeline.context import Contexts
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.finder import WordFilter, find_targets
from wsd.pipeline.layout import Queries
from wsd.pipeline.resolver import Resolved, TargetResolver
from wsd.pipeline.tagging import MIN_QUERY_CONFIDENCE, weigh_words
from wsd.text.doc import Doc
from wsd.text.tokenizer import quote_excerpt

_ITEMS_PER_BATCH = 8_192
_MAX_SENTENCES_PER_TARGET = 32  # above which results keep only the contexts, not the whole `Doc`
_EXAMPLE_FIELDS = ("sentence", "word", "span", "occurrence", "lemma", "pos", "before", "after")


def validate_min_probability(value: float) -> None:
    """Raise unless the value can be a `min_probability`."""
    if not (isinstance(value, Real) and 0 <= value <= 1):
        raise UsageError(f"the minimum probability must be from 0 to 1, not {value!r}")


def annotate_doc(
    model: FittedModel,
    doc: Doc,
    min_probability: float = 0.0,
    word_filter: WordFilter | None = None,
    *,
    best_only: bool = True,
) -> Results:
    """Return the results for the numbered sentences of a block's `Doc`, in order.

    With a filter, their `Doc` has only the sentences near the selected words.

    best_only: as in `Results.compute`. Pass False if every ranking will be read.
    """
    lexicon, reach = model.dictionary.lexicon, model.classifier.window.reach
    doc = lexicon.lexemes.look_up(doc)
    features = DocFeatures(
        lexicon, word_filter.select_sentences(doc, reach) if word_filter else doc
    )
    targets, words = find_targets(model.resolver, features, reach)
    if word_filter:
        rows = word_filter.mark_candidates(targets, words).nonzero()[0]
        targets, words = targets.take(rows), words.take(rows)
    results = Results.compute(model, Contexts(features, targets), words, best_only=best_only)
    is_kept = (results.probabilities > 0) & (
        results.probabilities * words.confidences >= min_probability
    )
    if word_filter:
        is_kept &= word_filter.mark_selected(targets, words, results.senses)
    return results if is_kept.all() else results.take(is_kept.nonzero()[0])


def score_resolved(model: FittedModel, resolved: Resolved) -> Results:
    """Return the results for the targets of some queries."""
    targets = resolved.targets
    if targets.doc.sentence_count > _MAX_SENTENCES_PER_TARGET * len(targets) > 0:
        targets = targets.compact()
    contexts = Contexts.from_targets(model.dictionary.lexicon, targets)
    words = weigh_words(contexts.features, targets, resolved.readings, resolved.respellings)
    return Results.compute(model, contexts, words, resolved.texts)


def diagnose_prediction(prediction: Prediction) -> WSDError | None:
    """Return why a prediction cannot be the answer to a caller's query, if it cannot."""
    if not prediction.probability:
        return ImpossibleContextError(
            f"every sense of {prediction.text!r} has probability zero here, as log_joint shows: "
            "train with delta and prior_delta above 0"
        )
    if prediction.confidence < MIN_QUERY_CONFIDENCE:
        return TargetNotFoundError(
            f"{prediction.text!r} in {quote_excerpt(prediction.sentence)} is another word than the "
            f"model's {prediction.lemma!r}: if it is not, give pos, or pick one with occurrence"
        )
    return None


def answer_queries(
    model: FittedModel, resolver: TargetResolver, queries: Queries
) -> Iterator[tuple[list[Any], dict[int, WSDError]]]:
    """Yield, for consecutive slices of the queries, a prediction or None each, and the errors."""
    first_row = 0
    for resolved in resolver.resolve(queries):
        results, errors = score_resolved(model, resolved), resolved.errors
        predictions: list[Any] = list(make_predictions(results))
        row_count = len(predictions) + len(errors)
        is_faulty = (results.probabilities == 0) | (
            results.words.confidences < MIN_QUERY_CONFIDENCE
        )
        for index in is_faulty.nonzero()[0].tolist():
            if error := diagnose_prediction(predictions[index]):
                errors[resolved.rows.item(index)], predictions[index] = error, None
        if len(predictions) < row_count:
            by_row = dict(zip(resolved.rows.tolist(), predictions, strict=True))
            predictions = list(map(by_row.get, range(first_row, first_row + row_count)))
        yield predictions, errors
        first_row += row_count


def answer_items(
    model: FittedModel, resolver: TargetResolver, items: Iterable[Any], *, strict: bool
) -> Predictions:
    """Return a prediction for each pair or Example. A bad one raises if `strict`, or gives None."""
    answers = Predictions()
    remaining = iter(items) if isinstance(items, list | tuple) else map(_snapshot_item, items)
    while batch := list(islice(remaining, _ITEMS_PER_BATCH)):
        (queries, malformed), first_index = _make_queries(batch), len(answers)
        for predictions, errors in answer_queries(model, resolver, queries):
            if errors and strict:
                error = malformed.get(row := min(errors)) or errors[row]
                source = getattr(batch[row], "source", None) or f"item {first_index + row}"
                raise type(error)(f"{source}: {error}") from None
            answers += predictions
    return answers


def _snapshot_item(item: Any) -> Any:
    """Copy a token list, which a generator may refill before the batch is read."""
    if isinstance(item, tuple | list):
        return (tuple(item[0]), *item[1:]) if item and type(item[0]) is list else tuple(item)
    if type(getattr(item, "sentence", None)) is list:
        return item.__replace__(sentence=tuple(item.sentence))
    return item


def _make_queries(items: list[Any]) -> tuple[Queries, dict[int, WSDError]]:
    """Return pairs and Examples as columns, and an error for each item that is neither."""
    types = set(map(type, items))
    if types <= {tuple, list} and set(map(len, items)) == {2}:
        return Queries(*zip(*items, strict=True)), {}
    from wsd.corpus.example import Example

    examples, malformed = items, dict[int, WSDError]()
    if types != {Example}:
        examples = []
        for row, item in enumerate(items):
            is_pair = (
                not isinstance(item, str | dict) and hasattr(item, "__len__") and len(item) == 2
            )
            if not (is_pair or isinstance(item, Example)):
                malformed[row] = UsageError(
                    f"expected a (sentence, word) pair or an Example, not {item!r:.60}"
                )
                item, is_pair = (None, None), True
            examples.append(Example(*item) if is_pair else item)
    return Queries.from_columns(
        *(list(map(attrgetter(name), examples)) for name in _EXAMPLE_FIELDS)
    ), malformed
