"""The scorer of the words and patterns that a sense's examples were seen with.

The counts are too sparse for add-one smoothing, so each sense's are shrunk towards those of its
whole word. If c of a sense's n examples have a feature, against C of the word's N, then

    P(feature | sense) / P(feature) = (c / C + κ) / (n / N + κ)

Its log is discounted by C / (C + pseudocount), since a rare feature's counts are mostly noise.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from wsd.arrays import BoolArray, FloatArray, IntArray
from wsd.classifiers.base import Batch, FeatureContributions, Terms, TrainingSet
from wsd.classifiers.counts import Bags, Cells, Counts, Entries, FeatureNames, Labels
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.tagger import Template
from wsd.pipeline.context import CONTENT_SLOTS, SLOTS, Contexts, Window
from wsd.pipeline.features import HASH_MASK, TemplateSet
from wsd.text.tokenizer import HASH_BITS

# The groups of features, which have a term each. A feature is its group, and then its hash.
WORDS, NEAREST, PATTERNS, FORM = range(4)

_ADJACENT_SLOTS = ("left2", "left", "right", "right2")
_MAX_UNPRUNED_FEATURES = 1_000_000  # in one corpus; past it, those that a word had once are dropped
_EPSILON = 1e-9  # keeps a word with no examples from dividing by zero


def _make_nearest_templates() -> list[Template]:
    """The four nearest content words. With no salt, a word is one feature in any of the slots."""
    return [Template([f"{slot}.lemma"], salt=0) for slot in SLOTS[CONTENT_SLOTS]]


def _make_pattern_templates() -> list[Template]:
    return [
        *(
            Template.from_cells(f"{slot}.{column}")
            for slot in SLOTS[:4]
            for column in ("form", "kind")
        ),
        Template.from_cells("left.form", "left2.form"),
        Template.from_cells("right.form", "right2.form"),
        Template.from_cells("left.form", "right.form"),
        Template.from_cells("left.kind", "right.kind"),
    ]


@dataclass(frozen=True, eq=False)
class FeatureCountScorer:
    """How many examples of each sense had each feature.

    names: the words that were counted, which the counts know only by their hashes.
    window: what selects the group `WORDS`. It is counted for lexical samples alone, since for other
        words the vectors already cover the whole context.
    kappa, discount_pseudocount: as above. Both were chosen on held-out SemCor.
    """

    name: ClassVar[str] = "feature counts"
    terms: ClassVar[dict[str, float]] = {
        "words": 0.3,
        "nearest words": 0.3,
        "patterns": 0.2,
        "form": 0.3,
    }

    counts: Counts = field(default_factory=Counts.make_empty)
    names: list[str] = field(default_factory=list)
    window: Window = field(default_factory=lambda: Window(neighbours=True))
    nearest: list[Template] = field(default_factory=_make_nearest_templates)
    patterns: list[Template] = field(default_factory=_make_pattern_templates)
    form: list[Template] = field(default_factory=lambda: [Template.from_cells("target.shape")])
    kappa: float = 0.1
    discount_pseudocount: float = 2.0

    @staticmethod
    def is_applicable(dictionary: Dictionary) -> bool:
        return True

    def fit(self, data: TrainingSet) -> Self:
        if data.is_noop and len(self.counts.examples):
            return self
        dictionary = data.dictionary
        collector = FeatureNames(self.window, dictionary.lexicon)

        def iter_bags() -> Iterator[tuple[Bags, Labels]]:
            for contexts, labels in data:
                collector.add_tokens(contexts, contexts.features.is_content.nonzero()[0])
                is_sample = dictionary.is_lexical_sample[dictionary.get_words(labels.senses)]
                yield self._extract_bags(contexts, is_sample), labels

        counts = Counts.from_bags(iter_bags(), dictionary.sense_offsets)
        if len(counts.keys) > _MAX_UNPRUNED_FEATURES:
            counts = counts.select_keys(counts.sum_senses() > 1)
        counts = counts.add_base(self.counts, data.base_senses)
        return replace(self, counts=counts, names=collector.list_names(counts, self.names))

    def score_batch(self, batch: Batch, left_out: FloatArray | None = None) -> Terms:
        (cells, log_ratios), size = self._compute_log_ratios(batch, left_out), len(batch.candidates)
        groups = cells.found.features >> HASH_BITS
        indices = (groups * size).take(cells.features) + cells.candidates
        values = np.bincount(indices, log_ratios, len(self.terms) * size).reshape(-1, size)
        return Terms(
            values, np.bincount(cells.found.rows[groups != FORM], minlength=len(batch)) > 0
        )

    def explain(self, batch: Batch, coefficients: FloatArray, output: FeatureContributions) -> None:
        (cells, log_ratios), contexts = self._compute_log_ratios(batch, None), batch.contexts
        found, groups = cells.found, cells.found.features >> HASH_BITS
        weights = cells.sum_features(
            log_ratios, coefficients[groups.take(cells.features), cells.candidates]
        )
        if (is_word := groups == WORDS).any():
            words = found.select_entries(is_word)
            output.add_tokens(
                words.rows, "word", words.find_first_tokens(self.window, contexts), weights[is_word]
            )
        found, weights = found.select_entries(~is_word), weights[~is_word]
        features = self._compute_template_features(contexts) | self._groups
        template_indices = (features.take(found.rows, axis=1) == found.features).argmax(axis=0)
        for index, template in enumerate(self._templates.templates):
            selected = ((template_indices == index) & (weights != 0)).nonzero()[0]
            rows = found.rows.take(selected)
            slots = [cell.partition(".")[0] for cell in template.cells]
            if (group := self._groups.item(index) >> HASH_BITS) == PATTERNS:
                output.add_texts(
                    rows, "pattern", _format_patterns(contexts, rows, slots), weights[selected]
                )
            else:
                tokens = contexts.slots[SLOTS.index(slots[0])].take(rows)
                output.add_tokens(
                    rows, "form" if group == FORM else "word", tokens, weights[selected]
                )

    def get_word_entries(self, dictionary: Dictionary, word: int) -> Entries:
        """Return a word's counts of its context words, by their hashes."""
        entries = self.counts.get_entries(word)
        group = WORDS if dictionary.is_lexical_sample[word] else NEAREST
        entries = entries.select_entries(entries.features >> HASH_BITS == group)
        return entries._replace(features=entries.features & HASH_MASK)

    def smooth_counts(self, counts: FloatArray, senses: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return P(feature | sense) for (features, senses) counts, and its denominators."""
        examples = self.counts.examples[senses].astype(np.float64)
        denominators = examples + self.kappa * max(1, examples.sum())
        return (
            counts + self.kappa * counts.sum(axis=1, keepdims=True)
        ) / denominators, denominators

    def _compute_log_ratios(
        self, batch: Batch, left_out: FloatArray | None
    ) -> tuple[Cells, FloatArray]:
        """Return the counts of the rows' features, and each cell's discounted log ratio."""
        candidates = batch.candidates
        bags = self._extract_bags(
            batch.contexts, batch.dictionary.is_lexical_sample[candidates.words]
        )
        cells = self.counts.look_up(bags, candidates)
        counts = cells.counts
        examples = self.counts.examples.take(candidates.senses).astype(np.float64)
        if left_out is not None:
            counts = np.maximum(counts - left_out.take(cells.candidates), 0)
            examples = np.maximum(examples - left_out, 0)
        totals = np.bincount(cells.features, counts, len(cells.found.rows)) + _EPSILON
        shares = examples / (candidates.sum_rows(examples) + _EPSILON).take(candidates.rows)
        ratios = counts / totals.take(cells.features) + self.kappa
        ratios /= (shares + self.kappa).take(cells.candidates)
        return cells, (totals / (totals + self.discount_pseudocount)).take(cells.features) * np.log(
            ratios
        )

    def _extract_bags(self, contexts: Contexts, is_sample: BoolArray) -> Bags:
        """Return each row's features. Slots that are all blank give none."""
        features = self._compute_template_features(contexts)
        templates, rows = (features != self._templates.salts).nonzero()
        bags = Bags.from_pairs(rows, (features | self._groups)[templates, rows])
        if not is_sample.any():
            return bags
        words = Bags.from_window(self.window, contexts)
        words = (
            words if is_sample.all() else words.select_entries(is_sample[words.rows])
        ).drop_duplicates()
        return Bags(*map(np.concatenate, zip(bags, words, strict=True)))

    def _compute_template_features(self, contexts: Contexts) -> IntArray:
        """Return (templates, rows): the hashes, without their groups."""
        return self._templates.compute_features(*contexts.features.select_columns(contexts.slots))

    @cached_property
    def _templates(self) -> TemplateSet:
        return TemplateSet([*self.nearest, *self.patterns, *self.form], SLOTS)

    @cached_property
    def _groups(self) -> IntArray:
        """(templates, 1) the bits that put each template's features in their group."""
        sizes = [len(self.nearest), len(self.patterns), len(self.form)]
        return np.repeat([NEAREST, PATTERNS, FORM], sizes)[self._templates.order, None] << HASH_BITS


def _format_patterns(contexts: Contexts, rows: IntArray, slots: list[str]) -> list[str]:
    """Return the text that a template reads in each row, such as "a huge _"."""
    left, right = (
        [slot for slot in side if slot in slots or outer in slots]
        for side, outer in ((_ADJACENT_SLOTS[:2], "left2"), (_ADJACENT_SLOTS[2:], "right2"))
    )
    doc = contexts.targets.doc
    columns = [doc.get_texts(contexts.slots[SLOTS.index(slot)].take(rows)) for slot in left + right]
    columns.insert(len(left), ["_"] * len(rows))
    return list(map(str.strip, map(" ".join, zip(*columns, strict=True))))
