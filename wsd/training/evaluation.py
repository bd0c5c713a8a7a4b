"""Scoring a model on a labelled corpus."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import batched, groupby
from typing import Any, NamedTuple
from zlib import crc32

from wsd.arrays import Cache
from wsd.corpus import Corpus, Example, read_corpus
from wsd.corpus.reading import Source
from wsd.errors import CorpusError, UsageError, WSDError
from wsd.lexicon.inventory import SENSE_KEY, get_key_pos
from wsd.model.model import Model
from wsd.model.prediction import Prediction
from wsd.progress import track_progress
from wsd.text.tokenizer import Span, Text, normalize_phrase
from wsd.training.report import Outcome, Report
from wsd.version import __version__

_BATCH_SIZE = 5_000

Answer = tuple[Example, Prediction | None, bool]  # and whether the prediction has the gold span


def evaluate(
    model: Model, corpus: Source, *, plain_text: bool = False, seed: int = 0, **reading: Any
) -> Report:
    """Return how a model does on a corpus. A word that it does not know goes unanswered.

    plain_text: annotate the bare text, with no lemma, part of speech or span given. An answer is
        then correct only if its span is too.
    seed: for the confidence interval.
    reading: options of `read_corpus`.
    """
    if not isinstance(model, Model):
        raise UsageError(f"the first argument must be a model, not {model!r:.60}: use wsd.load()")
    corpus = read_corpus(corpus, **reading)
    examples = track_progress(
        corpus.iter_checked(english=bool(model.lexicon.english)), "Evaluating"
    )
    if model.dictionary.customs:
        examples = _resolve_label_case(model, examples, corpus.label_case)
    outcomes = compare_answers(
        model, (_annotate_examples if plain_text else predict_examples)(model, examples)
    )
    if not any(outcome.known for outcome in outcomes):
        raise CorpusError(
            f"the model has none of the labels in {corpus.name}, such as {outcomes[0].gold!r} of "
            f"{outcomes[0].word!r}: use a model trained on them, or cross-validate (--folds 5)"
        )
    method = f"model:{model.method}-{model.signature}{'|plain-text' * plain_text}"
    return make_report(outcomes, corpus, method, seed)


def predict_examples(model: Model, examples: Iterable[Example]) -> Iterator[Answer]:
    """Yield each example with the model's prediction."""
    for batch in batched(examples, _BATCH_SIZE):
        for example, prediction in zip(
            batch, model.disambiguate_many(batch, errors="none"), strict=True
        ):
            yield example, prediction, True


def compare_answers(model: Model, answers: Iterable[Answer]) -> list[Outcome]:
    """Compare answers, and the baselines' answers, with the labels."""
    baselines, outcomes = Cache(partial(_compute_baselines, model)), []
    for example, prediction, has_gold_span in answers:
        word, labels = baselines[example.word, example.lemma, example.pos], example.senses
        predicted = (
            prediction.sense.id + ("" if has_gold_span else " (another span)")
            if prediction
            else None
        )
        gold = predicted if predicted and predicted in labels else labels[0]
        is_key = SENSE_KEY.fullmatch(gold)
        outcome = Outcome(
            example,
            word=gold.partition("%")[0] if is_key else word.name,
            pos=get_key_pos(gold) if is_key else None,
            gold=gold,
            predicted=predicted,
            probability=prediction.probability if prediction else 0.0,
            known=not word.labels.isdisjoint(labels),
            most_frequent=word.most_frequent in labels,
            first_sense=word.first_sense in labels if word.first_sense else None,
        )
        outcomes.append(outcome)
    return outcomes


def make_report(outcomes: list[Outcome], corpus: Corpus, method: str, seed: int) -> Report:
    """Return the outcomes as a report with a signature."""
    checksum, previous = 0, None
    for example, *_ in outcomes:
        sentence = "" if example.sentence is previous else example.sentence
        checksum = crc32(ascii((sentence, example.word, example.senses)).encode(), checksum)
        previous = example.sentence
    signature = f"wsd:{__version__}|{method}|data:{len(outcomes)}-{checksum:08x}|seed:{seed}"
    return Report(outcomes, signature, seed, [str(error) for error in corpus.skipped])


class _Baselines(NamedTuple):
    """What a model knows of a word before any context."""

    name: str
    labels: frozenset[str]
    most_frequent: str | None = None
    first_sense: str | None = None  # in WordNet


def _compute_baselines(model: Model, key: tuple[str, str | None, str | None]) -> _Baselines:
    dictionary, (written, lemma, pos) = model.dictionary, key
    try:
        readings = model.resolver.look_up(written, pos, lemma)
    except WSDError:
        return _Baselines(normalize_phrase(lemma or written).replace(" ", "_"), frozenset())
    labels = frozenset(sense.id for word in readings.words for sense in dictionary.get_senses(word))
    senses = dictionary.get_senses(word := readings.likeliest_word)
    indices = dictionary.get_sense_indices(word)
    most_frequent = senses[model.classifier.examples[indices.start : indices.stop].argmax()]
    is_in_wordnet = dictionary.wordnet_senses[indices.start] >= 0
    return _Baselines(
        senses[0].lemma, labels, most_frequent.id, senses[0].id if is_in_wordnet else None
    )


def _resolve_label_case(
    model: Model, examples: Iterable[Example], label_case: str | None
) -> Iterator[Example]:
    """Apply `label_case` to the labels that differ only in case from the model's."""
    baselines = Cache(partial(_compute_baselines, model))
    for example in examples:
        known = baselines[example.word, example.lemma, example.pos].labels
        if label_case != "keep" and known.isdisjoint(example.senses):
            given = {label.casefold() for label in example.senses}
            if matches := sorted(label for label in known if label.casefold() in given):
                if label_case is None:
                    raise CorpusError(
                        f"{example.source}: the label {example.senses[0]!r} differs only in case "
                        f"from the model's {matches[0]!r}; "
                        "choose label_case='merge' or 'keep' (--label-case)"
                    )
                example = replace(example, senses=matches)
        yield example


def _annotate_examples(model: Model, examples: Iterable[Example]) -> Iterator[Answer]:
    """Yield each example, the annotation that overlaps it, and whether their spans are the same."""
    for _, group in groupby(
        _locate_examples(model, examples), key=lambda pair: pair[0].document or object()
    ):
        document = list(group)
        text, spans = _restore_text(document)
        predictions = model.annotate(text)
        ends = [prediction.end for prediction in predictions]
        for (example, _), (start, end) in zip(document, spans, strict=True):
            index = bisect_right(ends, start)
            found = (
                predictions[index] if index < len(ends) and predictions[index].start < end else None
            )
            yield example, found, found is not None and (found.start, found.end) == (start, end)


def _locate_examples(model: Model, examples: Iterable[Example]) -> Iterator[tuple[Example, Span]]:
    """Yield each example with the characters that its word covers, in its sentence as a string."""
    for batch, located in Corpus(examples.__iter__, "", label_case="keep").iter_located(
        model.lexicon
    ):
        targets, doc = located.targets, located.targets.doc
        shifts = doc.shifts.take(targets.sentences)
        starts = doc.starts.take(targets.starts) + shifts
        ends = doc.ends.take(targets.ends - 1) + shifts
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        yield from zip(map(batch.get_example, located.rows.tolist()), spans, strict=True)


def _restore_text(document: list[tuple[Example, Span]]) -> tuple[str, list[Span]]:
    """Return the text that a document's examples came from, and where each of their words is."""
    pieces: list[str] = []
    offsets: dict[int, int] = {}  # readers share a sentence between the examples that touch it
    length, spans = 0, []
    for example, (start, end) in document:
        for sentence in (
            *_list_sentences(example.before),
            example.sentence,
            *_list_sentences(example.after),
        ):
            if id(sentence) not in offsets:
                offsets[id(sentence)] = length
                pieces.append(sentence if isinstance(sentence, str) else " ".join(sentence))
                length += len(pieces[-1]) + 1
        offset = offsets[id(example.sentence)]
        spans.append((offset + start, offset + end))
    return " ".join(pieces), spans


def _list_sentences(neighbours: str | Iterable[Text]) -> Iterable[Text]:
    return [neighbours] if isinstance(neighbours, str) else neighbours
