"""Labelling sentences with spaCy's English pipelines, at build time.

A fast pipeline parses every sentence. A transformer, which is twenty times slower and far better at
names, then parses again those that the fast one is likeliest to have got wrong.
"""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wsd.arrays import FloatArray
from wsd.build.english_grammar import GRAMMAR
from wsd.lexicon.inventory import Inventory
from wsd.lexicon.morphology import Morphology
from wsd.progress import track_progress
from wsd.text.tokenizer import (
    classify_characters,
    find_token_spans,
    make_skeleton,
    normalize_token,
)

FAST_PIPELINE, ACCURATE_PIPELINE = "en_core_web_lg", "en_core_web_trf"

_CHECKPOINT_INTERVAL = 500  # sentences
# How many sentences the transformer parses, which takes half an hour on one core.
_UNCERTAIN_EDITED_COUNT, _UNCERTAIN_INFORMAL_COUNT, _NAME_SENTENCE_COUNT = 5_000, 10_000, 13_000


class ParsedToken(NamedTuple):
    """One of our tokens, with the labels of the parser's token in which it starts."""

    text: str
    tag: str  # Penn Treebank
    relation: str
    id: int  # the index of the parser's token
    head: int  # the `id` of the token that it depends on
    entity: str  # such as "PERSON", or ""


@dataclass(frozen=True)
class Parse:
    """The parser's output for one sentence.

    expected_errors: the number of wrong parts of speech, by the parser's own probabilities.
    tokens: the start, end, tag, relation, head and entity type of each of the parser's tokens.
    """

    text: str
    expected_errors: float
    tokens: list[list[Any]]

    def align_tokens(self) -> list[ParsedToken]:
        """Return our own tokens of the sentence, with their labels."""
        skeleton, parser_starts = make_skeleton(self.text), [token[0] for token in self.tokens]
        spans, aligned = find_token_spans(skeleton, classify_characters(skeleton)), []
        for start, end in np.transpose(spans).tolist():
            index = bisect_right(parser_starts, start) - 1
            _, _, tag, relation, head, entity = self.tokens[index]
            aligned.append(ParsedToken(self.text[start:end], tag, relation, index, head, entity))
        return aligned


@dataclass(frozen=True, eq=False)
class SpellingVectors:
    """Case-sensitive word vectors. `rows` lists the spellings in order of decreasing frequency."""

    rows: dict[str, int]
    vectors: FloatArray


@dataclass(frozen=True, eq=False)
class ParserData:
    """The sentences that each pipeline labelled, and the fast one's word vectors."""

    fast_parses: list[Parse]
    accurate_parses: list[Parse]
    vectors: SpellingVectors


def run_parsers(
    inventory: Inventory,
    *,
    informal: Sequence[str],
    edited: Sequence[str],
    held_out: Iterable[str],
    cache_directory: Path,
) -> ParserData:
    """Label the `informal` and `edited` sentences, except those that are also in `held_out`."""
    parses = parse_sentences([*informal, *edited], FAST_PIPELINE, cache_directory)
    informal_count, excluded = len(set(informal)), set(held_out)
    informal_prose, edited_prose = (
        [parse for parse in part if _is_prose(parse.text)]
        for part in (parses[:informal_count], parses[informal_count:])
    )
    selected = [
        *_select_best(edited_prose, lambda p: p.expected_errors, _UNCERTAIN_EDITED_COUNT),
        *_select_best(informal_prose, lambda p: p.expected_errors, _UNCERTAIN_INFORMAL_COUNT),
        *_select_name_sentences(informal_prose, inventory),
    ]
    reparsed = (text for text in selected if text not in excluded)
    accurate_parses = parse_sentences(reparsed, ACCURATE_PIPELINE, cache_directory)
    excluded.update(selected)
    fast_parses = [parse for parse in parses if parse.text not in excluded]
    return ParserData(fast_parses, accurate_parses, load_spelling_vectors())


def load_spelling_vectors() -> SpellingVectors:
    """Return the vectors that come with the fast pipeline."""
    import spacy

    vocabulary = spacy.load(FAST_PIPELINE, enable=["tok2vec"]).vocab
    rows = {vocabulary.strings[key]: row for key, row in vocabulary.vectors.key2row.items()}
    return SpellingVectors(rows, np.asarray(vocabulary.vectors.data))


def parse_sentences(sentences: Iterable[str], pipeline: str, cache_directory: Path) -> list[Parse]:
    """Return each distinct sentence's parse. An interrupted run resumes from the cache."""
    distinct = list(dict.fromkeys(sentences))
    with (cache_directory / f"{pipeline}.jsonl").open("a+", encoding="utf-8") as file:
        file.seek(0)
        cached = {parse.text: parse for parse in (Parse(*json.loads(line)) for line in file)}
        if missing := [sentence for sentence in distinct if sentence not in cached]:
            import spacy

            nlp = spacy.load(pipeline, exclude=["lemmatizer", "attribute_ruler"])
            for batch in track_progress([*batched(missing, _CHECKPOINT_INTERVAL)], pipeline):
                parses = _parse_batch(nlp, batch, estimate_errors=pipeline == FAST_PIPELINE)
                cached |= {parse.text: parse for parse in parses}
                file.write("".join(f"{json.dumps([*vars(p).values()])}\n" for p in parses))
                file.flush()
    return [cached[sentence] for sentence in distinct]


def _select_name_sentences(parses: list[Parse], inventory: Inventory) -> list[str]:
    """Return the sentences in which the parser most often tagged a WordNet word as a name."""
    morphology = Morphology(inventory, GRAMMAR, {}, {})

    def is_name(token: ParsedToken) -> bool:
        is_proper = len(token.text) > 2 and token.tag.startswith("NNP")
        return is_proper and bool(morphology.find_words(normalize_token(token.text)))

    names = {
        p.text: sorted({t.text.lower() for t in p.align_tokens() if is_name(t)}) for p in parses
    }
    counts = Counter(name for own_names in names.values() for name in own_names)

    def score_parse(parse: Parse) -> float:
        return sum(counts[name] ** -0.3 for name in names[parse.text])  # favours rare names

    return _select_best(parses, score_parse, _NAME_SENTENCE_COUNT)


def _select_best(parses: list[Parse], score: Callable[[Parse], float], count: int) -> list[str]:
    """Return the sentences with the highest score for their parsing time."""
    return [p.text for p in sorted(parses, key=lambda p: -score(p) / (len(p.tokens) + 8))[:count]]


def _is_prose(text: str) -> bool:
    return " " in text and sum(c.isalpha() or c == " " for c in text) > 0.85 * len(text)


def _parse_batch(nlp: Any, sentences: Iterable[str], *, estimate_errors: bool) -> list[Parse]:
    docs = list(nlp.pipe(sorted(sentences, key=len), batch_size=32))  # sorting minimises padding
    errors = _estimate_errors(nlp.get_pipe("tagger"), docs) if estimate_errors else [0] * len(docs)
    return [
        Parse(
            doc.text,
            error_count,
            [[t.idx, t.idx + len(t), t.tag_, t.dep_, t.head.i, t.ent_type_] for t in doc],
        )
        for doc, error_count in zip(docs, errors, strict=True)
    ]


def _estimate_errors(tagger: Any, docs: list[Any]) -> list[float]:
    """Return each sentence's expected errors, counting tags that differ in inflection as one."""
    from scipy.special import softmax

    groups = np.array([tag[:3] if tag[:3] == "NNP" else tag[:2] for tag in tagger.labels])
    indicators = groups[:, None] == np.unique(groups)
    best = ((softmax(s, axis=1) @ indicators).max(axis=1) for s in tagger.model.predict(docs))
    return [round(float((1 - probabilities).sum()), 3) for probabilities in best]
