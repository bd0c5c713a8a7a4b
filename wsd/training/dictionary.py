"""Making a model's dictionary from a corpus and a glossary, and finding each row's senses in it."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from wsd.corpus.glossary import Entry
from wsd.corpus.labels import canonicalize_labels
from wsd.errors import CorpusError, WSDError
from wsd.lexicon.custom import EXACT_CASE, CustomLexeme, get_case_mode, normalize_spelling
from wsd.lexicon.dictionary import Dictionary, find_wordnet_keys
from wsd.lexicon.inventory import Inventory
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.sense import POS_LETTERS
from wsd.lexicon.tagger import CLASSES
from wsd.text.acronyms import find_long_form
from wsd.text.tokenizer import normalize_phrase, split_forms
from wsd.training.rows import RowGroup, TrainingRows
from wsd.training.spellings import LexemeDraft, lemmatize_drafts, make_drafts
from wsd.training.usage import infer_usage

# A corpus is running text, as SemCor is, if it labels this many words of an average sentence.
_MIN_RUNNING_TEXT_TARGETS = 2
# Any other is a lexical sample of a WordNet word if it has this many rows each for two senses.
_MIN_SAMPLE_ROWS = 2


def add_glossary(
    customs: list[CustomLexeme], entries: list[Entry], lexicon: Lexicon, label_case: str | None
) -> tuple[list[CustomLexeme], set[str]]:
    """Return the lexemes with the entries' senses added, and the entries' spellings."""
    by_spelling = {custom.spelling: custom for custom in customs}
    spellings = _unify_spellings(customs, entries, lexicon)
    for entry in entries:
        spelling = spellings[entry.word]
        custom = by_spelling.get(spelling) or CustomLexeme(
            spelling, {}, "", is_english=bool(lexicon.english)
        )
        try:
            [label] = (
                canonicalize_labels(entry.word, [entry.sense]) if lexicon.english else [entry.sense]
            )
            label = _match_label_case(label, custom, label_case)
        except WSDError as error:
            raise CorpusError(f"{entry.source}: {error}") from None
        classes = {*custom.classes, *_infer_classes(entry, custom, lexicon)}
        by_spelling[spelling] = replace(
            custom,
            labels=custom.labels | {label: custom.labels.get(label, "")},
            definitions=custom.definitions
            | {label: entry.definition or custom.definitions.get(label, "")},
            classes="".join(name for name in CLASSES if name in classes),
            extends_wordnet=False,
        )
    return list(by_spelling.values()), set(spellings.values())


def _unify_spellings(
    customs: list[CustomLexeme], entries: list[Entry], lexicon: Lexicon
) -> dict[str, str]:
    """Return the lexeme that each of a glossary's words is: "BASS" and "basses" beside "bass"."""
    by_word, existing = defaultdict[str, list[Entry]](list), {custom.spelling for custom in customs}
    for entry in entries:
        if not any(map(str.isalnum, entry.word)):
            raise CorpusError(f"{entry.source}: {entry.word!r} has no letters; give a word")
        by_word[entry.word].append(entry)
    labels = defaultdict[str, set[str]](set)
    for word, own in by_word.items():
        labels[normalize_spelling(word)].update(entry.sense.casefold() for entry in own)
    ordinary = {
        normalize_phrase(s): own for s, own in labels.items() if get_case_mode(s) != EXACT_CASE
    }

    drafts = {}
    for word, own in by_word.items():
        spelling = normalize_spelling(word)
        phrase = normalize_phrase(spelling)
        if get_case_mode(spelling) != EXACT_CASE:
            # A glossary often capitalises every entry, so only a pair shows that case matters.
            keeps_case = not lexicon.english and phrase in labels
        elif (lower_labels := ordinary.get(phrase)) is None or lower_labels.isdisjoint(
            labels[spelling]
        ):
            # Beside its lower-case spelling, a word in capitals is separate only as an acronym.
            texts = (text for entry in own for text in (entry.sense, entry.definition))
            is_acronym = any(" " in find_long_form(phrase, text) for text in texts)
            is_complete = min(len(lower_labels or ()), len(labels[spelling])) > 1
            keeps_case = (
                lower_labels is None or is_acronym or is_complete or phrase in lexicon.stop_words
            )
        else:
            keeps_case = False
        spelling = spelling if keeps_case or spelling in existing else phrase
        drafts[word] = LexemeDraft(
            spelling, base=CustomLexeme(spelling, {e.sense: "" for e in own})
        )
    # An inflection that stands alone in the glossary is the word as it is written.
    spellings = {draft.spelling for draft in drafts.values()} | existing
    originals = {word: draft.spelling for word, draft in drafts.items()}
    lemmatize_drafts(
        list(drafts.values()), [LexemeDraft(c.spelling, base=c) for c in customs], lexicon
    )
    return {
        word: d.spelling if d.spelling in spellings else originals[word]
        for word, d in drafts.items()
    }


def _infer_classes(entry: Entry, custom: CustomLexeme, lexicon: Lexicon) -> str:
    """Return the classes that an entry may have. "A marine mammal" defines a noun or a name."""
    if not lexicon.english:
        return CLASSES
    first_class = lexicon.english.grammar.word_classes.get(
        "".join(split_forms(entry.definition)[:1]), ""
    )
    classes = {"article": "n", "to": "v"}.get(first_class, POS_LETTERS)
    return classes + "x" * ("n" in classes and custom.phrase not in lexicon.stop_words)


def build_dictionary(
    rows: TrainingRows,
    customs: list[CustomLexeme],
    base: Dictionary,
    base_examples: np.ndarray,
    *,
    allows_samples: bool,
) -> tuple[Dictionary, dict[RowGroup, list[int]]]:
    """Return the base's dictionary with new words added, and the senses of each group of rows.

    customs: the base's custom lexemes, with any glossary's.
    allows_samples: whether the method can fit itself to a lexical sample of WordNet's senses.
    """
    drafts = make_drafts(rows, customs)
    infer_usage(drafts, rows)
    keyed = [group for group in rows.groups if not group.labelling.has_custom_label]

    # A word that has any custom label takes the rows with WordNet's keys for it too.
    by_phrase = {normalize_phrase(draft.spelling): draft for draft in reversed(drafts)}
    senses: dict[RowGroup, list[int]] = {}
    samples = _find_lexical_samples(keyed, rows, base, base_examples) if allows_samples else set()
    for group in keyed:
        inventory, wordnet_senses = rows.lexicon.inventory, _get_wordnet_senses(group)
        phrase = inventory.phrases[inventory.get_word(wordnet_senses[0])]
        if phrase in samples and phrase not in by_phrase:
            drafts.append(by_phrase.setdefault(phrase, LexemeDraft(phrase)))
        if draft := by_phrase.get(phrase):
            draft.groups.append(group)
            draft.classes.update(inventory.get_pos(inventory.get_word(s)) for s in wordnet_senses)
        else:
            senses[group] = wordnet_senses

    for draft in drafts:
        draft.groups = [group for group in draft.groups if len(group.rows)]
    drafts = [draft for draft in drafts if draft.base or draft.groups]
    label_case = rows.corpus.label_case if rows.corpus else None
    customs = [_finish_draft(draft, label_case) for draft in drafts]
    has_wordnet = base.has_wordnet or bool(senses) or any(c.extends_wordnet for c in customs)
    if has_wordnet:
        customs = [_extend_if_single(custom, rows.lexicon.inventory) for custom in customs]
    dictionary = Dictionary(rows.lexicon, has_wordnet, customs)
    for draft, custom in zip(drafts, customs, strict=True):
        for group in draft.groups:
            labels = dict.fromkeys(group.labelling.labels)
            senses[group] = [dictionary.custom_senses[custom.spelling, label] for label in labels]
    return dictionary, senses


def _finish_draft(draft: LexemeDraft, label_case: str | None) -> CustomLexeme:
    """Return a lexeme with all that its rows show added to what was known of it."""
    if draft.base and not draft.groups:
        return draft.base
    custom = draft.base or CustomLexeme(
        draft.spelling, {}, "", extends_wordnet=True, is_english=draft.is_english
    )
    labels = dict(custom.labels)
    for group in sorted(draft.groups, key=lambda group: group.rows[0]):
        matched = (_match_label_case(label, custom, label_case) for label in group.labelling.labels)
        group.labelling = group.labelling._replace(labels=tuple(matched))
        for label in group.labelling.labels:
            pos = group.labelling.pos
            letters = labels.setdefault(label, pos)
            # A label that was ever seen without a part of speech allows them all.
            labels[label] = "".join(sorted({*letters, pos})) if letters and pos else ""
    has_only_keys = (
        custom.extends_wordnet
        and (custom.is_lexical_sample or not custom.labels)
        and not any(group.labelling.has_custom_label for group in draft.groups)
    )
    return replace(
        custom,
        labels=labels,
        classes="".join(
            name for name in CLASSES if name in draft.classes or name in custom.classes
        ),
        forms=sorted(draft.forms.union(custom.forms)),
        extends_wordnet=has_only_keys,
    )


def _match_label_case(label: str, custom: CustomLexeme, label_case: str | None) -> str:
    """Apply `label_case` to a label that differs only in case from one that the lexeme has."""
    if label in custom.labels or label_case == "keep":
        return label
    folded = label.casefold()
    existing = next((other for other in custom.labels if other.casefold() == folded), label)
    if existing != label and label_case is None:
        origin = "glossary" if existing in custom.definitions else "base model"
        raise CorpusError(
            f"the label {label!r} of {custom.spelling!r} differs only in case from the {origin}'s "
            f"{existing!r}: write it the same way in both, or choose label_case='merge' or 'keep'"
        )
    return existing


def _extend_if_single(custom: CustomLexeme, inventory: Inventory) -> CustomLexeme:
    """One label alone cannot be meant to rule out all else, so it joins the word's senses."""
    is_single = (
        len(custom.labels) == 1 and custom.is_english and find_wordnet_keys(custom, inventory)
    )
    return replace(custom, extends_wordnet=True) if is_single else custom


def _find_lexical_samples(
    keyed: list[RowGroup], rows: TrainingRows, base: Dictionary, base_examples: np.ndarray
) -> set[str]:
    """Return the WordNet lemmas that the corpus is a lexical sample of.

    Such a corpus knows which senses its own kind of text has, and how to tell them apart, better
    than WordNet's counts and general weights do.
    """
    if not keyed or rows.count_targets_per_text() >= _MIN_RUNNING_TEXT_TARGETS:
        return set()
    inventory, by_lemma = rows.lexicon.inventory, defaultdict[str, Counter[int]](Counter)
    for group in keyed:
        sense = _get_wordnet_senses(group)[0]
        by_lemma[inventory.phrases[inventory.get_word(sense)]][sense] += len(group.rows)

    def count_base_examples(senses: Counter[int]) -> float:
        words = set(map(inventory.get_word, senses)) if base.has_wordnet else ()
        return float(sum(base_examples[inventory.get_senses(word)].sum() for word in words))

    return {
        lemma
        for lemma, senses in by_lemma.items()
        if sum(count >= _MIN_SAMPLE_ROWS for count in senses.values()) > 1
        and senses.total() >= count_base_examples(senses)
    }


def _get_wordnet_senses(group: RowGroup) -> list[int]:
    return [sense for sense in dict.fromkeys(group.labelling.wordnet_senses) if sense is not None]
