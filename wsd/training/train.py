"""`train`: a corpus in, a model out."""

import os
import warnings
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from numbers import Integral
from typing import Any

from wsd.classifiers import textbook
from wsd.classifiers.base import Classifier, TrainingSet
from wsd.classifiers.counts import Counts
from wsd.classifiers.informed import InformedClassifier
from wsd.classifiers.textbook import TextbookClassifier, validate_smoothing
from wsd.corpus import Corpus, read_corpus
from wsd.corpus.glossary import Entry, read_glossary
from wsd.corpus.reading import READING_OPTIONS, Source
from wsd.errors import UsageError
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.lexicon import Lexicon, load_lexicon
from wsd.model.model import Model, Training
from wsd.pipeline.context import Window
from wsd.runtime import limit_blas_threads
from wsd.text.tokenizer import normalize_phrase
from wsd.training.dictionary import add_glossary, build_dictionary
from wsd.training.rows import TrainingRows
from wsd.training.unlabelled import Texts, Uses, fit_with_text, sample_uses

METHODS = (InformedClassifier.name, *textbook.METHODS)


def train(
    corpus: Source | None = None,
    *,
    glossary: Any = None,
    text: Texts | None = None,
    method: str | None = None,
    base: Model | None = None,
    language: str | None = "en",
    window: int | None = None,
    stop_words: bool | Iterable[str] | None = None,
    lemmatize: bool | None = None,
    vocabulary: int | Iterable[str] | None = None,
    delta: float | None = None,
    prior_delta: float | None = None,
    **reading: Any,
) -> Model:
    """Return a model trained on a corpus, a glossary or both, and on any unlabelled text.

    corpus: a path, "semcor", a data frame, Examples, or (sentence, word, sense) tuples.
    glossary: words with their senses and definitions, as a table or a dict.
    text: unlabelled text, as a file, a directory, or strings and Paths that are each a document.
    method: "informed" (the default), "add-one" or "bernoulli".
    base: a model to add the examples to. Its method and settings carry over.
    language: None turns English inflections, stop words, vectors and WordNet off.
    reading: options of `read_corpus`, such as `word=` and `errors="skip"`.

    The rest are for "add-one" and "bernoulli" alone.

    window: tokens on each side of the word. The default is the whole sentence.
    stop_words: False keeps function words, and a list replaces them.
    lemmatize: False keeps context words as they are inflected.
    vocabulary: the feature set, as a list or as a number of most frequent content words.
    delta, prior_delta: what is added to feature counts (1) and to sense counts (0).
    """
    if method not in (None, *METHODS):
        raise UsageError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    for name in reading.keys() - READING_OPTIONS:
        raise UsageError(f"{name}= is not an option of train or read_corpus: check its spelling")
    lexicon = load_lexicon(language)
    options: dict[str, Any] = {
        "window": window,
        "stop_words": stop_words,
        "lemmatize": lemmatize,
        "vocabulary": vocabulary,
        "delta": delta,
        "prior_delta": prior_delta,
    }
    if base is not None:
        _validate_base(base, method, language)
        _reject_options(options, "with base=, whose settings carry over")
        lexicon = base.lexicon
        lexicon = replace(
            lexicon, embeddings=lexicon.embeddings.complete_from(lexicon.installed_embeddings)
        )
    elif method in (None, InformedClassifier.name):
        _reject_options(
            options, "on the informed method: choose method='add-one' or 'bernoulli' to use it"
        )
        base = make_untrained_model(lexicon, InformedClassifier())
    else:
        base = make_untrained_model(
            lexicon, make_textbook_classifier(str(method), lexicon, **options)
        )
    if base.method != InformedClassifier.name:
        _reject_options(
            {"glossary": glossary, "text": text}, f"on {base.method}: leave method out to use it"
        )
    if corpus is None:
        if glossary is None and not (text is not None and base.dictionary.customs):
            raise UsageError("there are no senses to learn: give a labelled corpus or a glossary")
        _reject_options(reading | {"encoding": None, "label_case": None}, "without a corpus")

    # The encoding is that of every input that is a file.
    encoding = reading.get("encoding")
    label_case = getattr(corpus, "label_case", reading.get("label_case"))
    is_glossary_file = isinstance(glossary, str | os.PathLike)
    if not isinstance(corpus, str | os.PathLike) and (is_glossary_file or text is not None):
        reading.pop("encoding", None)
    entries = []
    if glossary is not None:
        is_used = is_glossary_file or (corpus is None and text is None)
        entries = read_glossary(
            glossary, encoding=encoding if is_used else None, label_case=label_case
        )
    rows = None if corpus is None else read_corpus(corpus, **reading)
    model = fit_model(rows, base, lexicon, entries, text, encoding=encoding, label_case=label_case)
    if rows and rows.passed_over and rows is not corpus:  # whoever made a Corpus can look there
        warnings.warn("passed over in training:\n" + "\n".join(rows.passed_over), stacklevel=2)
    return model


def make_untrained_model(lexicon: Lexicon, classifier: Classifier) -> Model:
    """Return a model that knows no words yet."""
    return Model(
        Dictionary(lexicon, has_wordnet=False, customs=[]), classifier, Training(0, 0, 0, 0)
    )


def fit_model(
    corpus: Corpus | None,
    base: Model,
    lexicon: Lexicon,
    glossary: Sequence[Entry] = (),
    text: Texts | None = None,
    *,
    encoding: str | None = None,
    label_case: str | None = None,
) -> Model:
    """Return a model that adds a corpus, a glossary and a text to what the base has learned."""
    classifier, is_informed = base.classifier, isinstance(base.classifier, InformedClassifier)
    rows = TrainingRows(corpus, lexicon, base.reach)
    customs, listed = add_glossary(base.dictionary.customs, list(glossary), lexicon, label_case)
    dictionary, senses = build_dictionary(
        rows, customs, base.dictionary, classifier.examples, allows_samples=is_informed
    )
    if corpus and not senses:
        raise corpus.make_empty_error()
    extra_words = [
        word
        for word, custom in dictionary.custom_words.items()
        if custom.spelling in listed and custom.is_lexical_sample
    ]
    data = TrainingSet(
        dictionary, dictionary.map_to_base(base.dictionary), rows.attach_labels(senses), extra_words
    )
    example_count, use_count = sum(len(group.rows) for group in senses), 0
    if text is not None and isinstance(classifier, InformedClassifier):
        uses = _find_uses(text, encoding, data)
        data = replace(data, extra_words=[*extra_words, *set(uses.words.tolist())])
        use_count = len(uses.words)
        with limit_blas_threads(example_count + use_count):
            classifier = fit_with_text(classifier, data, uses)
    else:
        with limit_blas_threads(example_count) if is_informed else nullcontext():
            classifier = classifier.fit(data)
    training = Training(
        base.training.examples + example_count,
        rows.ambiguous_count,
        len(corpus.skipped) if corpus else 0,
        base.training.uses + use_count,
    )
    return Model(dictionary, classifier, training)


def make_textbook_classifier(
    method: str,
    lexicon: Lexicon,
    *,
    window: int | None = None,
    stop_words: bool | Iterable[str] | None = None,
    lemmatize: bool | None = None,
    vocabulary: int | Iterable[str] | None = None,
    delta: float | None = None,
    prior_delta: float | None = None,
) -> TextbookClassifier:
    """Return the add-one or Bernoulli method with these options of `train`, and no counts."""
    if not lexicon.english:
        english_options = {"lemmatize": lemmatize or None, "stop_words": stop_words is True or None}
        _reject_options(
            english_options, "with language=None, which has no lemmas or stop words of its own"
        )
    lemmatize, listed, max_features = lemmatize is not False, None, None
    if isinstance(vocabulary, Iterable):
        forms = {word: normalize_phrase(word) for word in _validate_words("vocabulary", vocabulary)}
        for word, form in forms.items():
            if " " in form or not form:
                raise UsageError(
                    f"vocabulary has {word!r}, which is not one token: list single words"
                )
        if not forms:
            raise UsageError(
                "vocabulary is empty: list some words, or leave it out to use them all"
            )
        listed = sorted(
            set(map(lexicon.morphology.lemmatize if lemmatize else str, forms.values()))
        )
    elif vocabulary is not None:
        max_features = _validate_count("vocabulary", vocabulary)
    excluded: bool | list[str] = not listed  # a listed word is a feature, whatever it is
    if isinstance(stop_words, Iterable):
        words = _validate_words("stop_words", stop_words)
        excluded = sorted({form for word in words for form in normalize_phrase(word).split()})
    elif stop_words is not None:
        excluded = bool(stop_words)
    size = None if window is None else _validate_count("window", window)
    deltas = validate_smoothing(delta, prior_delta)
    return TextbookClassifier(
        method,
        Window(size, excluded, lemmatize),
        listed,
        max_features,
        *deltas,
        Counts.make_empty(),
        [],
    )


def _find_uses(text: Texts, encoding: str | None, data: TrainingSet) -> Uses:
    """Return the uses of the words that are being trained or, if none is, of all custom words."""
    dictionary = data.dictionary
    words = data.words if len(data.words) else dictionary.is_lexical_sample.nonzero()[0]
    words = words[dictionary.is_lexical_sample[words] & (dictionary.count_senses(words) > 1)]
    if not len(words):
        raise UsageError(
            "text= helps words with two or more senses of your own: add some, or leave it out"
        )
    if not (uses := sample_uses(text, encoding, dictionary, words.tolist())):
        spellings = ", ".join(repr(dictionary.get_spelling(word)) for word in words[:5].tolist())
        raise UsageError(f"the text has none of the words ({spellings}): give text that uses them")
    return uses


def _reject_options(options: dict[str, Any], reason: str) -> None:
    """Raise if any of these options was given."""
    for name, value in options.items():
        if value is not None:
            raise UsageError(f"{name}= has no effect {reason}")


def _validate_base(base: Model, method: str | None, language: str | None) -> None:
    if not isinstance(base, Model):
        raise UsageError(f"base must be a model, not {base!r:.60}: use base=wsd.load(path)")
    if method not in (None, base.method):
        raise UsageError(f"the base's method is {base.method!r}, not {method!r}: leave method out")
    if language is None and base.lexicon.english:
        raise UsageError("the base is an English model: leave language out, or train without base")


def _validate_count(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise UsageError(f"{name} must be an integer >= 1, got {name}={value!r}")
    return min(int(value), 2**31)


def _validate_words(name: str, words: Iterable[str]) -> list[str]:
    listed = list(words)
    if isinstance(words, str) or not all(isinstance(word, str) for word in listed):
        raise UsageError(f"{name} must be a list of words, not {words!r:.60}")
    return listed
