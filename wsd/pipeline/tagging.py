"""Weighing the words that a target may be against each other, by the tokens around it."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from wsd.arrays import (
    FloatArray,
    IntArray,
    compute_offsets,
    expand_offsets,
    expand_ranges,
    find_run_starts,
    mark_run_starts,
)
from wsd.lexicon.lexemes import IS_AUXILIARY, IS_CONTENT, NO_WORD, ReadingTable
from wsd.lexicon.tagger import CLASSES, LinearClassifier
from wsd.pipeline.features import DocFeatures, SlotLayout, TemplateSet
from wsd.pipeline.targets import Targets, TargetWords
from wsd.text.doc import Doc, make_doc
from wsd.text.tokenizer import hash_text

# When a caller says that a word is there, it is doubted only if the tagger gives it less than this.
MIN_QUERY_CONFIDENCE = 0.1
WORD_SLOTS = SlotLayout(
    {"left4": -4, "left3": -3, "left2": -2, "left": -1, "target": 0},
    {"right": 0, "right2": 1, "right3": 2, "right4": 3},
)

_SPANS_PER_BATCH = 512  # so that a batch's features stay in the processor's cache
# These two were set by hand, and checked on the short sentences of the English Web Treebank.
_MAX_SHORT_SENTENCE_TOKENS, _VERBLESS_WEIGHT = 6, 0.03
# This one was chosen on the Treebank's lower-cased fragments of two to five content words.
_QUERY_VERB_WEIGHT = 0.3
_FULL_STOP_HASH = hash_text(".")
_NOUN, _VERB = CLASSES.index("n"), CLASSES.index("v")
_TARGET_SLOT = WORD_SLOTS.names.index("target")


@lru_cache(maxsize=8)
def get_template_set(classifier: LinearClassifier, layout: SlotLayout) -> TemplateSet:
    """Return what computes a classifier's features."""
    return TemplateSet(classifier.templates, layout.names)


def compute_weight_rows(
    classifier: LinearClassifier,
    layout: SlotLayout,
    columns: IntArray,
    slots: IntArray,
    conjuncts: IntArray | None = None,
) -> IntArray:
    """Return (features, spans): each feature's row in the classifier's weights.

    slots: (slots, spans) rows of `columns`.
    conjuncts: (copies, spans) hashes, each of which is added to a copy of every feature.
    """
    features = get_template_set(classifier, layout).compute_features(columns, slots)
    if conjuncts is not None:
        features = (features + conjuncts[:, None]).reshape(-1, features.shape[1])
    unsigned = features.view(np.uint64)  # NumPy vectorises unsigned division, but not %
    unsigned -= unsigned // len(classifier.weights) * len(classifier.weights)
    return features


def compute_class_odds(
    classifier: LinearClassifier,
    layout: SlotLayout,
    columns: IntArray,
    slots: IntArray,
    conjuncts: IntArray | None = None,
) -> FloatArray:
    """Return (spans, classes): the odds of each class against the last one."""
    weights = classifier.weights
    scores = np.zeros((slots.shape[1], weights.shape[1] + 1), np.int16)
    for start in range(0, len(scores), _SPANS_PER_BATCH):
        batch = slice(start, start + _SPANS_PER_BATCH)
        own_conjuncts = None if conjuncts is None else conjuncts[:, batch]
        features = compute_weight_rows(classifier, layout, columns, slots[:, batch], own_conjuncts)
        scores[batch, :-1] = np.add.reduce(
            weights.take(features, axis=0, mode="wrap"), dtype=np.int16
        )
    return np.exp(scores * classifier.scale)


def tag_targets(
    features: DocFeatures, targets: Targets, respellings: Mapping[int, str] | None = None
) -> FloatArray:
    """Return (targets, CLASSES): what each context multiplies the odds of each class by.

    respellings: by row, the one token that a target stands for, if it is written otherwise.
    """
    lexicon, doc = features.lexicon, targets.doc
    if not lexicon.tagger:
        return np.ones((len(targets), len(CLASSES)))
    sentence_ends = doc.get_sentence_ends(targets.sentences)
    ends = np.minimum(targets.ends, sentence_ends)
    columns, slots = features.select_columns(WORD_SLOTS.find_tokens(targets.starts, ends))
    if respellings:
        spelled = lexicon.lexemes.look_up(make_doc(list(respellings.values())))
        firsts = spelled.sentence_starts.take(
            spelled.documents.searchsorted(range(len(respellings)))
        )
        slots[_TARGET_SLOT, list(respellings)] = len(columns) + firsts
        columns = np.concatenate([columns, DocFeatures(lexicon, spelled).columns])
    odds = compute_class_odds(lexicon.tagger.classifier, WORD_SLOTS, columns, slots)
    firsts = doc.sentence_starts.take(targets.sentences)
    sizes = sentence_ends - firsts
    if len(rows := (sizes <= _MAX_SHORT_SENTENCE_TOKENS).nonzero()[0]):
        short = targets.starts.take(rows), firsts.take(rows), sizes.take(rows)
        odds[rows, _VERB] *= _weigh_main_verbs(features, *short) * _weigh_query_verbs(
            doc, *short[1:]
        )
    return odds


def _weigh_main_verbs(
    features: DocFeatures, starts: IntArray, firsts: IntArray, sizes: IntArray
) -> FloatArray:
    """Return a factor for the verb odds of a base form after a noun in a short, complete sentence.

    The tagger classifies each word alone, so it can leave a sentence without a verb. The factor
    multiplies the probability of that outcome by `_VERBLESS_WEIGHT`.

    starts, firsts, sizes: each target's first token, and its sentence's first token and length.
    """
    doc, stops, factors = features.doc, firsts + sizes - 1, np.ones(len(starts))
    is_eligible = doc.forms.take(stops) == _FULL_STOP_HASH
    is_eligible &= doc.lemmas.take(starts) == doc.forms.take(starts)
    is_eligible &= doc.flags.take(starts - 1) & doc.flags.take(stops - 1) & IS_CONTENT > 0
    if not len(rows := is_eligible.nonzero()[0]):
        return factors
    tokens, owners = expand_ranges(firsts.take(rows), sizes.take(rows))
    probabilities = compute_class_probabilities(features, tokens)
    is_target = tokens == starts.take(rows).take(owners)
    is_verb = np.maximum(probabilities[:, _VERB], doc.flags.take(tokens) & IS_AUXILIARY > 0)
    lacks_verb = np.multiply.reduceat(1 - is_verb * ~is_target, find_run_starts(owners))
    follows_noun = probabilities[is_target.nonzero()[0] - 1, _NOUN] > 0.5
    factors[rows] /= 1 - (1 - _VERBLESS_WEIGHT) * lacks_verb * follows_noun
    return factors


def _weigh_query_verbs(doc: Doc, firsts: IntArray, sizes: IntArray) -> FloatArray:
    """Return a factor for the verb odds in a search query, which has only content words."""
    content_counts = compute_offsets(doc.flags & IS_CONTENT > 0)
    is_query = content_counts.take(firsts + sizes) - content_counts.take(firsts) == sizes
    return np.where(is_query & (sizes > 1), _QUERY_VERB_WEIGHT, 1)


def compute_class_probabilities(features: DocFeatures, tokens: IntArray) -> FloatArray:
    """Return (tokens, CLASSES): the probability that each is a WordNet word of each class."""
    lexicon, slots = features.lexicon, WORD_SLOTS.find_tokens(tokens, tokens + 1)
    assert lexicon.tagger
    readings = lexicon.lexemes.readings.take(features.doc.lexemes.take(tokens))
    owners = expand_offsets(readings.offsets)
    odds = compute_class_odds(
        lexicon.tagger.classifier, WORD_SLOTS, *features.select_columns(slots)
    )
    priors = np.bincount(owners * len(CLASSES) + readings.classes, readings.odds, odds.size)
    odds *= priors.reshape(odds.shape)
    return odds / (odds.sum(axis=1) + readings.no_sense_odds + 1e-9)[:, None]


def weigh_words(
    features: DocFeatures,
    targets: Targets,
    readings: ReadingTable,
    respellings: Mapping[int, str] | None = None,
) -> TargetWords:
    """Return the words of each target, whose entry in `readings` has the same index."""
    count, words, classes = len(targets), readings.words.astype(np.int64), readings.classes
    if len(words) == count and not readings.no_sense_odds.any():
        ones = np.ones(count)
        return TargetWords(readings.offsets, words, classes, ones, ones, readings.excluded_senses)
    owners = expand_offsets(readings.offsets)
    class_odds = tag_targets(features, targets, respellings)
    odds = readings.odds * class_odds.take(owners * len(CLASSES) + classes)
    totals = known_totals = np.bincount(owners, odds, count)
    is_pair = mark_run_starts(owners << 32 | words + 1) & (words != NO_WORD)
    offsets = readings.offsets
    if not is_pair.all():  # a custom word may have several classes, and rivals that have no senses
        odds, pairs = odds * (words != NO_WORD), is_pair.nonzero()[0]
        odds, words, classes = np.add.reduceat(odds, pairs), words.take(pairs), classes.take(pairs)
        owners = owners.take(pairs)
        known_totals, offsets = np.bincount(owners, odds, count), pairs.searchsorted(offsets)
    confidences = known_totals / (totals + readings.no_sense_odds)
    probabilities = odds / known_totals.take(owners)
    return TargetWords(
        offsets, words, classes, probabilities, confidences, readings.excluded_senses
    )
