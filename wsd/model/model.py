"""The trained disambiguator."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from wsd.arrays import Cache
from wsd.classifiers.base import Classifier
from wsd.classifiers.candidates import Candidates
from wsd.classifiers.textbook import TextbookClassifier
from wsd.errors import UsageError
from wsd.lexicon.dictionary import Dictionary
from wsd.lexicon.lexicon import DATA_DIRECTORY, Lexicon, load_lexicon
from wsd.lexicon.readings import FormResolver
from wsd.lexicon.sense import Sense
from wsd.model import serialization
from wsd.model.inference import (
    annotate_doc,
    answer_items,
    diagnose_prediction,
    score_resolved,
    validate_min_probability,
)
from wsd.model.prediction import Annotation, Prediction, Predictions, SenseNames, make_predictions
from wsd.model.scoring import mark_excluded, score_words
from wsd.pipeline.context import Contexts
from wsd.pipeline.finder import WordFilter
from wsd.pipeline.layout import Queries
from wsd.pipeline.resolver import Resolved, TargetResolver
from wsd.storage import Tree, compute_checksum, map_file, split_tensors
from wsd.text.blocks import count_sentences, iter_blocks, make_doc_at
from wsd.text.tokenizer import Span, Text

if TYPE_CHECKING:
    from wsd.corpus.example import Example
    from wsd.files import StrPath
    from wsd.model.concordance import Concordance, Texts
    from wsd.model.parameters import Parameters

DEFAULT_MODEL_FILE = "default.wsd"
_MAX_UNPICKLED_MODELS = 4


@dataclass(frozen=True)
class Training:
    """How many rows a model was trained on.

    repeated: rows whose word occurred more than once with nothing to say which, so that the first
        was used.
    uses: how many uses of its words it has read in unlabelled text.
    """

    examples: int
    repeated: int
    skipped: int
    uses: int


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A disambiguator, from `wsd.train` or `wsd.load`. Threads may share one."""

    dictionary: Dictionary
    classifier: Classifier
    training: Training

    def disambiguate(
        self,
        sentence: Text,
        word: str,
        *,
        pos: str | None = None,
        occurrence: int = 0,
        span: Span | None = None,
        among: SenseNames | None = None,
    ) -> Prediction:
        """Return the posteriors of a word's senses in a string or a list of tokens.

        pos: a WordNet, Universal or Penn tag. By default the context decides.
        occurrence: which match is meant, from 0. Exact spellings come before inflections.
        span: where the word is instead, in characters or in token indices.
        among: the senses, ids, synset names or supersenses to choose from.
        """
        resolved = self._resolve_query(sentence, word, pos=pos, occurrence=occurrence, span=span)
        prediction = Prediction(score_resolved(self, resolved), 0)
        if among is not None:
            prediction = prediction.among(among)
        if error := diagnose_prediction(prediction):
            raise error
        return prediction

    def disambiguate_many(
        self,
        items: Iterable[Example | tuple[Text, str]],
        *,
        errors: Literal["raise", "none"] = "raise",
    ) -> Predictions:
        """Return a prediction for each (sentence, word) pair or Example, far faster than a loop.

        With errors="none", an item that cannot be answered gives None.
        """
        if errors not in ("raise", "none"):
            raise UsageError(f"errors must be 'raise' or 'none', not {errors!r}")
        if isinstance(items, str | bytes | Mapping) or hasattr(items, "columns"):
            raise UsageError(
                f"expected (sentence, word) pairs or Examples, not one {type(items).__name__}: "
                "use disambiguate for one sentence, or read_corpus for a file or a data frame"
            )
        return answer_items(self, self.target_resolver, items, strict=errors == "raise")

    def annotate(
        self, text: str, *, min_probability: float = 0.0, words: Iterable[str] | None = None
    ) -> Annotation:
        """Return a prediction for each content word or multiword of raw text, in order.

        words: only these, in any inflection. The rest of the text costs little.
        """
        validate_min_probability(min_probability)
        word_filter = None if words is None else WordFilter(self.resolver, words)
        blocks = iter_blocks([("", [_validate_text(text)])], self.reach)
        results = (annotate_doc(self, block.doc, min_probability, word_filter) for block in blocks)
        return Annotation(chain.from_iterable(map(make_predictions, results)), text)

    def sense_at(self, text: str, offset: int) -> Prediction | None:
        """Return what `annotate` has at a character, or None. Only the text nearby is read."""
        if not (isinstance(offset, Integral) and 0 <= offset <= len(_validate_text(text))):
            raise UsageError(f"offset must be from 0 to the text's {len(text):,}, not {offset!r}")
        results = annotate_doc(self, make_doc_at(text, int(offset), self.reach))
        predictions = make_predictions(
            replace(results, count_sentences=partial(count_sentences, text))
        )
        return next(
            (p for p in predictions for start, end in p.spans if start <= offset < end), None
        )

    def concordance(self, text: Texts, word: str) -> Concordance:
        """Return a word's uses by sense. It prints, shows in Jupyter and has `to_frame()`.

        text: a string, the `Path` of a file or a directory, several of those, or a dict of strings.
        """
        from wsd.model.concordance import make_concordance

        return make_concordance(self, self.senses(word), text, word)

    def senses(self, word: str, pos: str | None = None) -> list[Sense]:
        """Return the senses of every word that this form may be."""
        dictionary, readings = self.dictionary, self.resolver.look_up(word, pos)
        indices = chain.from_iterable(map(dictionary.get_sense_indices, readings.words))
        return [
            dictionary.senses[sense] for sense in indices if sense not in readings.excluded_senses
        ]

    def sense(self, id: str) -> Sense:
        """Return the sense with this key or label, or the one that this synset is named after."""
        return self.dictionary.find_sense(id)

    def features(self, sentence: Text, word: str, **where: Any) -> list[str]:
        """Return the bag of context words. `where` is `pos`, `occurrence` or `span`."""
        resolved, window = self._resolve_query(sentence, word, **where), self.classifier.window
        contexts = Contexts.from_targets(self.lexicon, resolved.targets)
        _, tokens = window.find_tokens(contexts)
        if isinstance(self.classifier, TextbookClassifier):
            words, odds = resolved.readings.words, resolved.readings.odds
            tokens = self.classifier.filter_tokens(
                contexts, tokens, words.item((odds * (words >= 0)).argmax())
            )
        return window.get_names(contexts, tokens)

    def log_joint(self, sentence: Text, word: str, **where: Any) -> dict[str, float]:
        """Return log P(sense, features) by sense id. `where` is `pos`, `occurrence` or `span`.

        It is exact for one lemma and part of speech under "add-one" and "bernoulli". Otherwise
        it is the score whose normalisation gives the posteriors.
        """
        results = score_resolved(self, self._resolve_query(sentence, word, **where))
        (_, senses, scores, _), words = results.posteriors, results.words
        if len(words.words) == 1:
            candidates = Candidates.from_words(words.words, self.dictionary.sense_offsets)
            contexts = Contexts.from_targets(self.lexicon, results.targets)
            scores = score_words(self, contexts, words.targets, candidates, np.ones(1, bool))[0]
            scores[mark_excluded(words, words.targets, candidates)] = -np.inf
        ids = (self.dictionary.senses[sense].id for sense in senses.tolist())
        return dict(zip(ids, scores.tolist(), strict=True))

    def parameters(self, word: str, pos: str | None = None) -> Parameters:
        """Return a word's counts, priors and likelihoods, in its likeliest part of speech."""
        from wsd.model.parameters import get_parameters

        return get_parameters(self, self.resolver.look_up(word, pos).likeliest_word)

    def top_features(
        self, word: str, pos: str | None = None, *, n: int = 10
    ) -> dict[str, list[tuple[str, float]]]:
        """Return each sense's `n` most indicative context words in training, with z-scores."""
        from wsd.model.parameters import rank_features

        if not isinstance(n, int) or n < 1:
            raise UsageError(f"n must be an integer >= 1, got n={n!r}")
        words = self.resolver.look_up(word, pos).words
        return {id: best for index in words for id, best in rank_features(self, index, n).items()}

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the model, with all that it has learned and the vectors that it uses, to one file.

        overwrite: replace an existing file even if it is not a model.
        """
        lexicon = serialization.serialize_lexicon(self.dictionary, self.classifier)
        serialization.write_model(
            {"lexicon": lexicon} | self.serialize(), path, overwrite=overwrite
        )

    def serialize(self) -> Tree:
        """Return what a file holds of the model, apart from its lexicon."""
        return serialization.serialize_model(self.dictionary, self.classifier, self.training)

    @property
    def lexicon(self) -> Lexicon:
        """What the model knew before it was trained."""
        return self.dictionary.lexicon

    @property
    def reach(self) -> int:
        """How many sentences on each side of a word the model may read."""
        return self.classifier.window.reach

    @property
    def method(self) -> str:
        """Which of "informed", "add-one" and "bernoulli" this is."""
        return self.classifier.name

    @cached_property
    def resolver(self) -> FormResolver:
        """What says which of the model's words a form may be."""
        return FormResolver(self.dictionary)

    @cached_property
    def target_resolver(self) -> TargetResolver:
        """What finds the model's words in callers' sentences."""
        return TargetResolver(self.resolver, self.reach)

    @property
    def description(self) -> str:
        """The method, the words and the examples, in a line."""
        count, repeated = self.dictionary.count_custom_labelled_words(), self.training.repeated
        words = ["WordNet's words"] if self.dictionary.has_wordnet else []
        words += [f"{count:,} {'word' if count == 1 else 'words'} with own labels"] if count else []
        text = f"{self.method}, {' and '.join(words)}, {self.training.examples:,} examples"
        if repeated:
            text += f" ({repeated:,} had the word more than once, and the first was used)"
        if defined := sum(len(custom.definitions) for custom in self.dictionary.customs):
            text += f", {defined:,} senses from a glossary"
        if self.training.uses:
            text += f", {self.training.uses:,} uses in unlabelled text"
        return text

    @cached_property
    def signature(self) -> str:
        """Eight hexadecimal digits that identify what the model answers with."""
        edition = serialization.select_embeddings(self.dictionary, self.classifier).edition
        return f"{compute_checksum(*split_tensors(self.serialize())) ^ edition:08x}"

    def __repr__(self) -> str:
        return f"<Model: {self.description}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self is _SHIPPED_MODELS.get(DEFAULT_MODEL_FILE):
            return load, ()
        lexicon = serialization.serialize_lexicon(
            self.dictionary, self.classifier, by_reference=True
        )
        return _unpickle_model, (self.signature, {"lexicon": lexicon} | self.serialize())

    def _resolve_query(
        self,
        sentence: Text,
        word: str,
        *,
        pos: str | None = None,
        occurrence: int = 0,
        span: Span | None = None,
    ) -> Resolved:
        spans, occurrences, tags = (
            [value] if value is not None else None for value in (span, occurrence or None, pos)
        )
        [resolved] = self.target_resolver.resolve(
            Queries([sentence], [word], spans, occurrences, None, tags)
        )
        if resolved.errors:
            raise resolved.errors[0]
        return resolved


def load(path: StrPath | None = None) -> Model:
    """Return the model saved at a path, or the default one."""
    if path is None:
        return _SHIPPED_MODELS[DEFAULT_MODEL_FILE]
    return serialization.read_model(path, deserialize_model)


def deserialize_model(tree: Tree, lexicon: Lexicon | None = None) -> Model:
    """Return the model in a file's tree, which has no lexicon if one is given."""
    lexicon = lexicon or serialization.deserialize_lexicon(tree["lexicon"])
    dictionary = serialization.deserialize_dictionary(tree["dictionary"], lexicon)
    return Model(
        dictionary,
        serialization.deserialize_classifier(tree["classifier"]),
        Training(**tree["training"]),
    )


def _validate_text(text: str) -> str:
    if not isinstance(text, str):
        raise UsageError(f"the text must be one string, not {text!r:.60}: make a call for each")
    return text


_SHIPPED_MODELS = Cache[str, Model](
    lambda name: deserialize_model(map_file(DATA_DIRECTORY / name), load_lexicon())
)
_UNPICKLED_MODELS: dict[str, Model] = {}  # the last few, by signature


def _unpickle_model(signature: str, tree: Tree) -> Model:
    """Rebuild a model once in each process, however many tasks bring it."""
    model = _UNPICKLED_MODELS.get(signature) or deserialize_model(tree)
    if len(_UNPICKLED_MODELS) >= _MAX_UNPICKLED_MODELS:
        _UNPICKLED_MODELS.clear()
    return _UNPICKLED_MODELS.setdefault(signature, model)
