"""The labelling package's only imports of the tokenizer, lexicon, model and training packages.

Its interface is plain values: strings, `Example`, `Line` and `SenseOption`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from wsd.corpus import Example, read_corpus
from wsd.corpus.labels import canonicalize_example, find_wordnet_sense
from wsd.display.escaping import is_csv_formula
from wsd.display.tables import SenseDescriber
from wsd.errors import UnknownWordError, UsageError
from wsd.label.records import Line, SenseOption
from wsd.lexicon.custom import EXACT_CASE, CustomLexeme, has_required_case, normalize_spelling
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.lexicon import load_lexicon
from wsd.lexicon.readings import Form, FormResolver
from wsd.model.model import load
from wsd.pipeline.filters import mark_addresses
from wsd.pipeline.layout import Queries, split_neighbours
from wsd.pipeline.locator import TargetLocator
from wsd.pipeline.targets import Targets
from wsd.text.blocks import iter_blocks
from wsd.text.doc import CONTEXT_SENTENCES, PADDING, Doc
from wsd.text.tokenizer import Span, Text, has_inner_capitals, normalize_phrase, slice_text
from wsd.training.active import ActiveLearner

_PLAIN_TOKEN = re.compile(r"(?<![^ (\"])[^\W\d_]+(?![^ .,;:!?)\"])")
_WHITESPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff]+")


class TargetWord:
    """The word to label, matched as a model matches a word that has custom labels.

    The tagger is not used, since it would filter out exactly the uses that it mistags.

    is_abbreviation: the word matches only with its own capitals, as "US" does.
    """

    def __init__(self, name: str, language: str | None) -> None:
        if not name[:1].isalnum():
            raise UsageError(f"{name!r:.60} is not a word: start it with a letter or a digit")
        self.name, self.language = name, language
        self._lexicon = lexicon = load_lexicon(language)
        self._entry = CustomLexeme(normalize_spelling(name), {"any": ""}, is_english=bool(language))
        self.is_abbreviation = self._entry.case_mode == EXACT_CASE
        self._resolver = FormResolver(Dictionary(lexicon, has_wordnet=False, customs=[self._entry]))
        self._locator = TargetLocator(lexicon.lexemes, lexicon.morphology)

    def find_lines(self, documents: Iterable[tuple[str, Iterable[str]]]) -> Iterator[Line]:
        """Yield a line for each use of the word in some (file name, text pieces) documents."""
        for doc, names in iter_blocks(documents):
            doc = self._lexicon.lexemes.look_up(doc)
            targets = self._find_candidates(doc)
            forms = map(Form, targets.get_texts(), targets.has_forced_case().tolist(), strict=True)
            sentences = slice_text(doc.text, *doc.sentence_spans.T) if len(targets) else []
            for row in (row for row, form in enumerate(forms) if self._resolver.in_text[form]):
                own, origin = targets.sentences[row], doc.sentence_spans[targets.sentences[row], 0]
                span = doc.starts[targets.starts[row]], doc.ends[targets.ends[row] - 1]
                yield _make_line(
                    sentences[own],
                    (span[0] - origin, span[1] - origin),
                    sentences[targets.context_starts[row] : own],
                    sentences[own + 1 : targets.context_ends[row]],
                    names[doc.documents[own]],
                )

    def matches_name(self, name: str) -> bool:
        """Return whether `name` is this word in any case or inflection, as "Basses" is "bass"."""
        phrase, lemma = normalize_phrase(name), self._entry.phrase
        if phrase == lemma or (self.is_abbreviation and phrase == f"{lemma}s"):
            return True
        morphology = self._lexicon.morphology
        is_form = lemma in morphology.get_bases(phrase)
        return is_form and morphology.compute_lemma_share(phrase, {lemma}) >= 0.5

    def locate_example(self, example: Example) -> Line | None:
        """Return the line of a corpus row, or None for another word's row. Raise for a bad row."""
        if not self.matches_name(example.lemma or example.word):
            return None
        line = _make_line(
            example.sentence,
            self._locate_word(example),
            split_neighbours(example.before)[-CONTEXT_SENTENCES:],
            split_neighbours(example.after)[:CONTEXT_SENTENCES],
        )
        if self.is_abbreviation:
            return line if has_required_case(self._entry.spelling, line.written) else None
        # Rows about "IT" are not about "it", unless only the word column is in upper case.
        is_acronym = has_inner_capitals(example.word) and has_inner_capitals(line.written)
        return None if is_acronym and not example.lemma else line

    def get_labels(self, example: Example) -> Sequence[str]:
        """Return the labels of a corpus row, with each WordNet sense as its sense key."""
        return (canonicalize_example(example) if self.language else example).senses

    def resolve_sense_key(self, label: str) -> str | None:
        """Return the WordNet sense key that `label` names, or None for a custom label."""
        morphology = self._lexicon.english
        if morphology and (sense := find_wordnet_sense(label, self.name, morphology)) is not None:
            return morphology.inventory.keys[sense]
        return None

    def get_wordnet_senses(self, pos: str | None = None) -> list[SenseOption]:
        """Return the word's WordNet senses, if any. "saw" does not get those of "see"."""
        if not self.language:
            return []
        try:
            senses = load().senses(self.name, pos)
        except UnknownWordError:
            if pos:
                raise
            return []
        exact_senses = [s for s in senses if normalize_phrase(s.lemma) == self._entry.phrase]
        describer = SenseDescriber()
        return [SenseOption(*describer.list_cells(s)) for s in exact_senses or senses]

    def _locate_word(self, example: Example) -> Span:
        """Return the span of a row's word, or raise if it is not there."""
        sentence, span = example.sentence, example.span
        if span and isinstance(sentence, str):
            if is_csv_formula(sentence.removeprefix("'")):  # its guard may have moved the span
                [example] = read_corpus([example], labelled=False).iter_checked(english=False)
            elif self._is_exact_span(sentence, *span):
                return span
        fields = (sentence, example.word, example.span, example.occurrence, example.lemma)
        [located] = self._locator.locate(Queries.from_columns(*([field] for field in fields)))
        if located.errors:
            raise located.errors[0]
        targets = located.targets
        starts, ends = targets.get_source_spans(targets.starts, targets.ends)
        return starts.item(), ends.item()

    def _is_exact_span(self, sentence: str, start: int, end: int) -> bool:
        """Return whether a span is one plain token of the word. It saves a search for each row."""
        token = _PLAIN_TOKEN.match(sentence, start)
        return bool(token and token.span() == (start, end) and self.matches_name(token[0]))

    def _find_candidates(self, doc: Doc) -> Targets:
        """Return the token ranges of the word's length that may start with its first token."""
        is_start = self._lexicon.lexemes.mark_forms(doc, self._resolver.custom_forms)
        is_start &= doc.expand_to_tokens(doc.numbers >= 0)
        if is_start.any():
            is_start &= ~mark_addresses(doc, self._lexicon.stop_words, is_start)[0]
        starts, size = is_start.nonzero()[0], self._entry.phrase.count(" ") + 1
        sentence_ends = doc.sentence_starts.take(doc.find_sentences(starts) + 1) - PADDING
        starts = starts[starts + size <= sentence_ends]
        return Targets.from_spans(doc, starts, starts + size, CONTEXT_SENTENCES)


class Learner:
    """An active learner for a fixed set of lines, which are addressed by `Line.id`."""

    def __init__(self, word: TargetWord, lines: Iterable[Line], senses: Iterable[SenseOption]):
        examples = {line.id: line.to_example(word.name) for line in lines}
        self._line_ids = list(examples)
        self._indices = {line_id: index for index, line_id in enumerate(examples)}
        definitions = {sense.label: sense.definition for sense in senses}
        self._learner = ActiveLearner(
            word.name, list(examples.values()), definitions, language=word.language
        )

    def fit(self, labels: Mapping[str, str]) -> None:
        """Train on exactly these labels, by line id. An unknown label becomes a sense."""
        self._learner.fit({self._indices[line_id]: label for line_id, label in labels.items()})

    def predict_posteriors(self, line_ids: Iterable[str]) -> list[dict[str, float]]:
        """Return each line's posteriors, by label."""
        rows = self._learner.predict_posteriors([self._indices[line_id] for line_id in line_ids])
        return [dict(zip(self._learner.labels, row, strict=True)) for row in rows.tolist()]

    def select_line(self, line_ids: Iterable[str]) -> str:
        """Return the one of `line_ids` that is most informative to label next."""
        indices = [self._indices[line_id] for line_id in line_ids]
        return self._line_ids[self._learner.select_line(indices)]


def _make_line(
    sentence: Text, span: Span, before: Sequence[Text], after: Sequence[Text], file: str = ""
) -> Line:
    """Return the line for a span of a sentence, with no line break or control character."""
    (start, end), separator = span, [] if isinstance(sentence, str) else [""]
    return Line(
        _normalize_whitespace(sentence[:start], *separator).lstrip(),
        _normalize_whitespace(sentence[start:end]),
        _normalize_whitespace(*separator, sentence[end:]).rstrip(),
        _normalize_whitespace(*before).strip(),
        _normalize_whitespace(*after).strip(),
        file,
    )


def _normalize_whitespace(*texts: Text) -> str:
    joined = " ".join(text if isinstance(text, str) else " ".join(text) for text in texts)
    return _WHITESPACE_OR_CONTROL.sub(" ", joined)
