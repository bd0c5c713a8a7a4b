"""Inferring a custom word's parts of speech and forms from its rows, and which rows are not it."""

import numpy as np

from wsd.arrays import FloatArray, compute_offsets
from wsd.lexicon.custom import EXACT_CASE, Analysis, get_case_mode, has_required_case
from wsd.lexicon.lexemes import NO_WORD
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.readings import make_readings
from wsd.lexicon.tagger import CLASSES, NO_SENSE
from wsd.pipeline.features import DocFeatures
from wsd.pipeline.tagging import MIN_QUERY_CONFIDENCE, tag_targets
from wsd.pipeline.targets import gather_targets
from wsd.text.tokenizer import normalize_phrase
from wsd.training.rows import RowGroup, TrainingRows
from wsd.training.spellings import LexemeDraft

# These three were set by hand, so that one row in three that is tagged wrongly changes nothing.
_MIN_CLASS_PROBABILITY = 0.35  # the mean, in some group of rows, of a class that the word has
_MIN_RIVAL_PROBABILITY = 0.6  # the mean for other lemmas at which a form is taken from them
_NAMED_WORD_ODDS = 4.0  # how many times likelier the word that a row names is than the tagger says
_SAMPLE_SIZE = 30  # rows of a group that are tagged to find those means
_ROWS_PER_BATCH = 10_000


def infer_usage(drafts: list[LexemeDraft], rows: TrainingRows) -> None:
    """Fill in each draft's classes and forms, and reject the rows that have another word."""
    pending = []
    for draft in drafts:
        for group in draft.groups:
            if _is_lookalike(draft, group, rows.lexicon):
                rows.reject_rows(group, group.rows, _describe_problem(draft, group))
            elif analyses := _record_form(draft, group, rows.lexicon):
                is_doubtful = _may_be_another_word(group, analyses)
                pending.append(
                    (draft, group, analyses, group.rows[: None if is_doubtful else _SAMPLE_SIZE])
                )
    if not pending:
        return
    indices = np.concatenate([sample for *_, sample in pending])
    order, class_odds = indices.argsort(), np.empty((len(indices), len(CLASSES)))
    for start in range(0, len(order), _ROWS_PER_BATCH):
        part = order[start : start + _ROWS_PER_BATCH]
        targets = gather_targets(rows.batches, indices[part])
        class_odds[part] = tag_targets(DocFeatures(rows.lexicon, targets.doc), targets)
    offsets = compute_offsets([len(sample) for *_, sample in pending])
    for (draft, group, analyses, _), first, last in zip(
        pending, offsets, offsets[1:], strict=False
    ):
        _record_classes(draft, group, analyses, class_odds[first:last], rows)


def _is_lookalike(draft: LexemeDraft, group: RowGroup, lexicon: Lexicon) -> bool:
    """Return whether rows have only a word that looks like theirs: "us" for "US", or "papá"."""
    form, phrase = normalize_phrase(group.written), normalize_phrase(draft.spelling)
    if group.is_explicit or group.written == group.labelling.word:
        return False
    if not draft.is_english and form.isascii() != phrase.isascii():
        return True
    return (
        get_case_mode(draft.spelling) == EXACT_CASE
        and not has_required_case(draft.spelling, group.written)
        and (form != phrase or form in lexicon.stop_words)
    )


def _record_form(draft: LexemeDraft, group: RowGroup, lexicon: Lexicon) -> list[Analysis]:
    """Record a form that the word's spelling does not cover, and return its possible analyses.

    In those analyses, the word is 0 and any other is None.
    """
    labelling, english = group.labelling, lexicon.english
    form, phrase = normalize_phrase(group.written), normalize_phrase(draft.spelling)
    is_covered = phrase in lexicon.morphology.get_bases(form) and has_required_case(
        draft.spelling, group.written
    )
    if not (is_covered or (form in lexicon.stop_words and form == phrase)):
        draft.forms.add(form)
    draft.classes.update(labelling.pos)
    if (
        not (english and draft.is_english and english.inventory.find_words(phrase))
        or get_case_mode(draft.spelling) == EXACT_CASE
        or form in english.grammar.senseless_words
    ):
        draft.classes.update(labelling.pos or CLASSES)
        return []
    inventory, analyses = english.inventory, []
    for word, share in zip(english.find_words(form), english.compute_shares(form), strict=True):
        lemma, has_pos = inventory.phrases[word], labelling.pos in ("", inventory.get_pos(word))
        if has_pos and (lemma == phrase or not labelling.is_lemma):
            analyses.append(
                Analysis(
                    0 if lemma == phrase else None, lemma, inventory.pos_indices.item(word), share
                )
            )
    return [*analyses, Analysis(0, phrase, NO_SENSE, 1.0)] if analyses else []


def _may_be_another_word(group: RowGroup, analyses: list[Analysis]) -> bool:
    """Return whether the rows' word was only found as an inflection that another word has too."""
    is_inflected = normalize_phrase(group.written) != normalize_phrase(group.labelling.word)
    return is_inflected and not group.is_explicit and any(a.word is None for a in analyses)


def _record_classes(
    draft: LexemeDraft,
    group: RowGroup,
    analyses: list[Analysis],
    class_odds: FloatArray,
    rows: TrainingRows,
) -> None:
    """Record which of its analyses the tagger finds a group of rows to have."""
    assert rows.lexicon.tagger
    prior_odds = np.zeros((2, len(CLASSES)))
    for word, class_index, odds in make_readings(analyses, rows.lexicon.tagger.tempering).readings:
        prior_odds[int(word == NO_WORD), class_index] = odds
    prior_odds[0, NO_SENSE] /= _NAMED_WORD_ODDS
    own_by_class, rivals = prior_odds[0] * class_odds, class_odds @ prior_odds[1]
    own, form = own_by_class[:, :NO_SENSE].sum(axis=1), normalize_phrase(group.written)
    if _may_be_another_word(group, analyses):
        wrong = group.rows[own < MIN_QUERY_CONFIDENCE * (own + rivals)]
        rows.reject_rows(group, wrong, _describe_problem(draft, group))
    elif form == normalize_phrase(group.labelling.word):
        rival_probability = np.mean(rivals / (rivals + _NAMED_WORD_ODDS * own))
        if rival_probability >= _MIN_RIVAL_PROBABILITY:
            draft.forms.add(form)
    if len(group.rows):
        means = (own_by_class / own_by_class.sum(axis=1, keepdims=True)).mean(axis=0)
        draft.classes.update(
            c for c, mean in zip(CLASSES, means, strict=True) if mean >= _MIN_CLASS_PROBABILITY
        )
        if own.any():
            draft.classes.add(CLASSES[means[:NO_SENSE].argmax()])


def _describe_problem(draft: LexemeDraft, group: RowGroup) -> str:
    return (
        f"the sentence has {group.written!r}, which is another word than {draft.spelling!r}: "
        "correct the row, or give its lemma if that is the word"
    )
