"""Deciding which rows with custom labels are about one word, and how that word is spelled."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from wsd.lexicon.custom import (
    ANY_CASE,
    EXACT_CASE,
    FIRST_CAPITAL,
    CustomLexeme,
    get_case_mode,
    has_required_case,
    normalize_spelling,
)
from wsd.lexicon.lexicon import Lexicon
from wsd.text.tokenizer import normalize_phrase
from wsd.training.rows import RowGroup, TrainingRows


@dataclass(eq=False)
class LexemeDraft:
    """A custom lexeme while its rows are gathered.

    base: the lexeme in the base model or the glossary, if there is one.
    classes, forms: as in `CustomLexeme`, what its rows have shown.
    """

    spelling: str
    groups: list[RowGroup] = field(default_factory=list)
    is_english: bool = True
    base: CustomLexeme | None = None
    classes: set[str] = field(default_factory=set)
    forms: set[str] = field(default_factory=set)

    @property
    def labels(self) -> set[str]:
        labels = {label for group in self.groups for label in group.labelling.labels}
        return labels.union(self.base.labels if self.base else ())


def make_drafts(rows: TrainingRows, customs: list[CustomLexeme]) -> list[LexemeDraft]:
    """Return the existing lexemes and then the corpus's new ones, each with its groups of rows."""
    by_spelling = defaultdict[str, list[RowGroup]](list)
    for group in rows.groups:
        if group.labelling.has_custom_label:
            by_spelling[normalize_spelling(group.labelling.word)].append(group)
    new = [
        LexemeDraft(spelling, groups, is_english=False) for spelling, groups in by_spelling.items()
    ]
    if new and rows.lexicon.english:
        counts = rows.count_known_words()
        for draft in new:  # its sentences are English if the lexicon knows half their words
            indices = np.concatenate([group.rows for group in draft.groups])
            total, known = counts.take(indices, axis=1).sum(axis=1)
            draft.is_english = bool(2 * known >= total)
    for draft in new:
        draft.spelling = _confirm_case(draft)
    drafts = [LexemeDraft(custom.spelling, [], custom.is_english, custom) for custom in customs]
    lemmatize_drafts(new, drafts, rows.lexicon)

    by_phrase = defaultdict[str, list[LexemeDraft]](list)
    for draft in drafts:
        by_phrase[normalize_phrase(draft.spelling)].append(draft)
    for draft in new:
        homographs = by_phrase[normalize_phrase(draft.spelling)]
        if same := next((other for other in homographs if _is_same_word(other, draft)), None):
            _merge_drafts(same, draft)
        else:
            homographs.append(draft)
            drafts.append(draft)
    return drafts


def lemmatize_drafts(new: list[LexemeDraft], existing: list[LexemeDraft], lexicon: Lexicon) -> None:
    """Respell the new words that are inflections of others: rows about "basses" teach "bass"."""
    labels = defaultdict[str, set[str]](set)
    for draft in [*existing, *new]:
        labels[normalize_phrase(draft.spelling)] |= draft.labels
    lemmas = {normalize_phrase(draft.spelling) for draft in existing}
    lemmas.update(
        normalize_phrase(d.spelling) for d in new if any(g.labelling.is_lemma for g in d.groups)
    )
    heads = {phrase: phrase for phrase in labels}
    for _ in range(2):  # "runs" may bring "run" the label that "running" shares
        for phrase in sorted(heads.keys() - lemmas):
            heads[phrase] = _find_head(phrase, labels, lexicon)
            labels[heads[phrase]] |= labels[phrase]
    for draft in new:
        spelling, head = draft.spelling, heads[normalize_phrase(draft.spelling)]
        head = heads.get(head, head)
        if get_case_mode(spelling) == EXACT_CASE:
            is_plural = spelling.endswith("s") and spelling[:-1].isupper()
            draft.spelling = spelling[:-1] if is_plural else spelling
        elif head != normalize_phrase(spelling):
            draft.spelling = head.capitalize() if get_case_mode(spelling) == FIRST_CAPITAL else head


def _find_head(phrase: str, labels: dict[str, set[str]], lexicon: Lexicon) -> str:
    """Return the word that rows about a form teach."""
    if not (english := lexicon.english):
        return phrase
    # An accent may be all that tells two words of another language apart.
    bases = sorted(
        b for b in english.get_bases(phrase) - {phrase} if b.isascii() == phrase.isascii()
    )
    for base in bases:
        # "glasses" may be a word of its own beside "glass", and its labels tell which it is.
        if labels.get(base, set()) & labels[phrase]:
            return base
    inventory = english.inventory
    first_senses = map(inventory.sense_offsets.item, inventory.find_words(phrase))
    if any(not inventory.spellings[sense][0].isupper() for sense in first_senses):
        return phrase
    lemma = english.lemmatize(phrase)
    return next((base for base in bases if base in labels), lemma if lemma in bases else phrase)


def _confirm_case(draft: LexemeDraft) -> str:
    """Return a word's spelling, with only the capitals that its sentences confirm.

    A column of words may be all in capitals or all in lower case, whatever the text has.
    """
    given, total = draft.spelling, _count_rows(draft.groups)
    spellings = Counter[str]()
    for group in draft.groups:
        if normalize_phrase(group.written) == normalize_phrase(given) and not group.is_case_forced:
            spellings[normalize_spelling(group.written)] += len(group.rows)
    for spelling in (given, *(text for text, _ in spellings.most_common(1))):
        matching = [group for group in draft.groups if has_required_case(spelling, group.written)]
        if all(group.is_case_forced for group in matching):
            continue
        count = _count_rows(matching)
        if get_case_mode(spelling) == EXACT_CASE:
            is_confirmed = 2 * count >= total if spelling == given else count == total
        else:  # in English, a user who types "java" means "Java" too
            is_confirmed = count == total and not (draft.is_english and given.islower())
        if is_confirmed and get_case_mode(spelling) != ANY_CASE:
            return spelling
    return normalize_phrase(given)


def _is_same_word(first: LexemeDraft, second: LexemeDraft) -> bool:
    """Spellings that share a label are one word. So are "Apple" and "apple", in English.

    There a first capital is evidence of the sense, where in German it makes another word.
    """
    case_mode = max(get_case_mode(first.spelling), get_case_mode(second.spelling))
    return (
        first.spelling == second.spelling
        or not first.labels.isdisjoint(second.labels)
        or (first.is_english and second.is_english and case_mode < EXACT_CASE)
    )


def _merge_drafts(draft: LexemeDraft, other: LexemeDraft) -> None:
    """Add another spelling's rows to a word. An abbreviation keeps the capitals that most have."""
    if not draft.base and draft.spelling != other.spelling:
        commoner = max(draft, other, key=lambda each: _count_rows(each.groups)).spelling
        draft.spelling = (
            commoner if get_case_mode(commoner) == EXACT_CASE else normalize_phrase(commoner)
        )
    draft.groups += other.groups


def _count_rows(groups: list[RowGroup]) -> int:
    return sum(len(group.rows) for group in groups)
