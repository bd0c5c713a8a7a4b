"""Semi-supervised learning from unlabelled text, by expectation maximisation.

The model predicts the senses of its words' uses (E), the pseudo-label scorers learn from those
posteriors as soft labels (M), and it predicts again. Labels and definitions keep their full weight
throughout, or the senses would drift towards whatever divides the text most easily.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wsd.arrays import FloatArray, IntArray, find_run_starts, split_by_cost
from wsd.classifiers.base import Batch, TrainingSet
from wsd.classifiers.calibration import hash_contexts
from wsd.classifiers.candidates import compute_log_softmax, find_row_maxima
from wsd.classifiers.counts import Labels
from wsd.classifiers.informed import PSEUDO_LABEL_SCORERS, InformedClassifier
from wsd.errors import UsageError
from wsd.files import StrPath
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.readings import FormResolver
from wsd.pipeline.context import Contexts
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.finder import WordFilter, find_targets
from wsd.pipeline.targets import Targets, gather_targets
from wsd.progress import track_progress
from wsd.text.acronyms import find_long_form
from wsd.text.blocks import iter_blocks
from wsd.text.doc import CONTEXT_SENTENCES, Doc
from wsd.text.tokenizer import hash_text, normalize_token, split_forms

Texts = StrPath | Iterable[StrPath]

MAX_USES = 3_000  # of each word, past which a random sample is kept. More gained nothing
UNKNOWN_SENSE = -1
_ITERATIONS = 5  # more gained nothing on CoarseWSD's `train` files
_MIN_POSTERIOR = 0.02  # of a pseudo-label that is learned from
_CANDIDATES_PER_BATCH = 4_000


class Uses(NamedTuple):
    """Where words are used, or where one of an abbreviation's senses is spelled out.

    senses: the sense in the second case, and `UNKNOWN_SENSE` in the first.
    priorities: random numbers, of which a sample keeps each word's lowest.
    """

    targets: Targets
    words: IntArray
    senses: IntArray
    priorities: FloatArray


def sample_uses(
    texts: Texts, encoding: str | None, dictionary: Dictionary, words: list[int]
) -> Uses | None:
    """Return a seeded sample of each word's uses, or None if the texts have none."""
    resolver, long_forms = FormResolver(dictionary), _LongFormFinder(dictionary, words)
    word_filter = WordFilter(resolver, map(dictionary.get_spelling, words))
    generator, parts, max_size = np.random.default_rng(0), list[Uses](), 4 * MAX_USES
    for doc, _ in track_progress(iter_blocks(_iter_documents(texts, encoding)), "Reading the text"):
        doc = dictionary.lexicon.lexemes.look_up(doc)
        features = DocFeatures(
            dictionary.lexicon, word_filter.select_sentences(doc, CONTEXT_SENTENCES)
        )
        targets, found = find_targets(resolver, features, CONTEXT_SENTENCES)
        best = found.words.take(
            find_row_maxima(found.probabilities, found.offsets[:-1], found.targets)
        )
        rows = np.isin(best, words).nonzero()[0]
        used = targets.take(rows), best.take(rows), np.full(len(rows), UNKNOWN_SENSE)
        for targets, own_words, senses in (used, long_forms.find_uses(doc)):
            if len(targets):
                parts.append(
                    Uses(targets.compact(), own_words, senses, generator.random(len(targets)))
                )
        if sum(len(part.words) for part in parts) > max_size:
            parts = [_merge_samples(parts)]
            max_size = max(max_size, 2 * len(parts[0].words))
    return _merge_samples(parts) if parts else None


def fit_with_text(base: InformedClassifier, data: TrainingSet, uses: Uses) -> InformedClassifier:
    """Return a classifier that has learned from some labelled examples and from unlabelled uses."""
    dictionary = data.dictionary
    # A labelled row that is in the text too would support itself when weights are calibrated.
    labelled = [_hash_sentences(targets) for targets, _ in data.batches]
    rows = np.flatnonzero(~np.isin(_hash_sentences(uses.targets), np.concatenate([[0], *labelled])))
    rows = rows[uses.words[rows].argsort(stable=True)]
    parts = [
        rows[part]
        for part in split_by_cost(dictionary.count_senses(uses.words[rows]), _CANDIDATES_PER_BATCH)
    ]
    batches = [uses.targets.take(part).compact() for part in parts]
    posteriors = [np.zeros(dictionary.count_senses(uses.words[part]).sum()) for part in parts]
    initial = classifier = base.fit_scorers(data, has_text=True)
    for _ in track_progress(range(_ITERATIONS), "Learning from the text"):
        pseudo_labelled = []
        for part, targets, own in zip(parts, batches, posteriors, strict=True):
            batch = Batch.from_words(
                dictionary, Contexts.from_targets(dictionary.lexicon, targets), uses.words[part]
            )
            own[:] = _predict_posteriors(classifier, batch, own, uses.senses[part])
            kept, candidates = own.nonzero()[0], batch.candidates
            pseudo_labelled.append(
                (targets.take(candidates.rows[kept]), Labels(candidates.senses[kept], own[kept]))
            )
        text = TrainingSet(
            dictionary, np.arange(dictionary.sense_count), [], pseudo_labelled=pseudo_labelled
        )
        scorers = {
            name: s.fit(text) for name, s in initial.scorers.items() if name in PSEUDO_LABEL_SCORERS
        }
        classifier = replace(initial, scorers=initial.scorers | scorers)
    return classifier.fit_weights(data)


def _hash_sentences(targets: Targets) -> IntArray:
    return hash_contexts(targets, targets.sentences, targets.sentences + 1)


def _predict_posteriors(
    classifier: InformedClassifier, batch: Batch, previous: FloatArray, known_senses: IntArray
) -> FloatArray:
    """Return (candidates,) posteriors, with each use's own previous pseudo-label left out."""
    candidates, known = batch.candidates, known_senses[batch.candidates.rows]
    scores = classifier.score_batch(batch, dict.fromkeys(PSEUDO_LABEL_SCORERS, previous)).values
    posteriors = np.exp(compute_log_softmax(scores, candidates.starts, candidates.rows))
    return np.where(
        known == UNKNOWN_SENSE,
        posteriors * (posteriors >= _MIN_POSTERIOR),
        known == candidates.senses,
    )


def _merge_samples(parts: list[Uses]) -> Uses:
    """Return at most `MAX_USES` uses of each word, and as many of its long forms."""
    batches, *columns = zip(*parts, strict=True)
    words, senses, priorities = map(np.concatenate, columns)
    groups = 2 * words + (senses != UNKNOWN_SENSE)
    order = np.lexsort((priorities, groups))
    starts = find_run_starts(groups[order])
    ranks = np.arange(len(order)) - starts.repeat(np.diff(starts, append=len(order)))
    rows = np.sort(order[ranks < MAX_USES])
    return Uses(gather_targets(batches, rows), words[rows], senses[rows], priorities[rows])


def _iter_documents(texts: Texts, encoding: str | None) -> Iterator[tuple[str, Iterable[str]]]:
    """Yield the documents of a file or directory, or each of some strings and paths."""
    from wsd.documents import read_documents

    if isinstance(texts, str) and not os.path.exists(texts):
        raise UsageError(
            f"{texts:.60}: no such file. Give text= a file, a directory or a list of texts"
        )
    if not isinstance(texts, str | os.PathLike | Iterable) or hasattr(texts, "columns"):
        raise UsageError(f"text= takes a file, a directory or a list of texts, not {texts!r:.60}")
    for text in [texts] if isinstance(texts, str | os.PathLike) else texts:
        if text is texts or isinstance(text, os.PathLike):
            yield from (
                (d.name, d.pieces()) for d in read_documents(os.fspath(text), encoding=encoding)
            )
        elif isinstance(text, str):
            yield "", [text]
        else:
            raise UsageError(f"each of text= must be a string or a Path, not {text!r:.60}")


class _LongFormFinder:
    """Finds the labels and definitions that some abbreviations are short for."""

    def __init__(self, dictionary: Dictionary, words: list[int]) -> None:
        self._morphology = dictionary.lexicon.morphology
        self._by_first_form = defaultdict[int, list[tuple[list[str], int, int]]](list)
        for word in sorted(dictionary.abbreviations.intersection(words)):
            acronym = dictionary.get_spelling(word)
            for sense in dictionary.get_sense_indices(word):
                for text in dictionary.descriptions.get(sense) or [dictionary.senses[sense].id]:
                    if (forms := split_forms(text)) and forms == split_forms(
                        find_long_form(acronym, text)
                    ):
                        self._by_first_form[hash_text(forms[0])].append((forms, word, sense))

    def find_uses(self, doc: Doc) -> tuple[Targets, IntArray, IntArray]:
        """Return each long form in a `Doc`, which may be in the plural, with its word and sense."""
        is_first = np.isin(doc.forms, list(self._by_first_form)) & doc.expand_to_tokens(
            doc.numbers >= 0
        )
        found = []
        for start in is_first.nonzero()[0].tolist():
            for forms, word, sense in self._by_first_form[doc.forms.item(start)]:
                *leading, last = map(
                    normalize_token,
                    doc.join_tokens(start, min(start + len(forms), len(doc.starts))).split(" "),
                )
                if leading == forms[:-1] and forms[-1] in self._morphology.get_bases(last):
                    found.append((start, start + len(forms), word, sense))
        starts, ends, words, senses = np.array(found, np.int64).reshape(-1, 4).T
        return Targets.from_spans(doc, starts, ends, CONTEXT_SENTENCES), words, senses
