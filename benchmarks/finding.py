"""Evaluate the spans and parts of speech, but not the senses, that `annotate` finds in raw text.

Usage: python benchmarks/finding.py [CACHE]

With no argument it reports on the English Web Treebank. With the build's work directory it reports
on held-out MASC, as the transformer parser labels it, which is where settings are chosen.
"""

import gzip
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import common

import wsd
from wsd.lexicon.lexicon import load_lexicon
from wsd.lexicon.sense import find_pos
from wsd.text.tokenizer import normalize_phrase


class GoldToken(NamedTuple):
    """A token of a treebank.

    lemma: its dictionary form, or else the token itself.
    particle: the particle of a phrasal verb, and `is_split` whether anything lies between them.
    """

    start: int
    end: int
    lemma: str
    tag: str
    particle: str = ""
    is_split: bool = False


Document = tuple[str, list[GoldToken]]


def read_web_treebank() -> Iterator[Document]:
    """Yield each document as raw text, with a blank line between its paragraphs."""
    content = gzip.decompress((common.DATA / "ewt" / "ewt.conllu.gz").read_bytes()).decode()
    for document in content.split("# newdoc")[1:]:
        text, tokens = "", []
        for sentence in document.strip().split("\n\n"):
            end = len(text := text + ("\n\n" if "# newpar" in sentence else " "))
            text += re.findall("# text = (.*)", sentence)[0]
            rows = [line.split("\t") for line in re.findall(r"(?m)^\d+\t.*", sentence)]
            particles = {row[6]: row for row in rows if row[7] == "compound:prt"}
            for number, form, lemma, tag, *_ in rows:
                start = max(end, text.find(form, end))
                gold = GoldToken(start, end := start + len(form), lemma, tag)
                if row := particles.get(number):
                    gold = gold._replace(particle=row[2], is_split=int(row[0]) != int(number) + 1)
                tokens.append(gold)
        yield text, tokens


def read_held_out_masc(cache_directory: Path) -> Iterator[Document]:
    """Yield each sentence. Only the words inside named entities count as names."""
    from wsd.build.finding.parsing import ACCURATE_PIPELINE, parse_sentences
    from wsd.build.sentences import read_held_out_sentences

    for parse in parse_sentences(read_held_out_sentences(), ACCURATE_PIPELINE, cache_directory):
        words = [parse.text[start:end] for start, end, *_ in parse.tokens]
        particles = {
            token[4]: index for index, token in enumerate(parse.tokens) if token[3] == "prt"
        }
        tokens = []
        for index, (start, end, tag, relation, _, entity) in enumerate(parse.tokens):
            if tag.startswith("NNP") and entity:
                tag = "PROPN"
            elif tag == "CD" or relation.startswith("aux"):
                tag = "AUX"
            particle = words[particles[index]] if index in particles else ""
            tokens.append(
                GoldToken(
                    start, end, words[index], tag, particle, particles.get(index) != index + 1
                )
            )
        yield parse.text, tokens


def iter_outcomes(text: str, tokens: list[GoldToken]) -> Iterator[tuple[str, bool]]:
    """Yield each measure that a token counts for, and whether it holds."""
    by_start = {p.start: p for p in wsd.annotate(text)}
    multiwords = (p for p in by_start.values() if re.search("[_-]", p.lemma))
    joined = {offset for p in multiwords for span in p.spans for offset in range(*span)}
    function_word_starts = set()
    for token in tokens:
        p, pos = by_start.get(token.start), find_pos(token.tag)
        if token.particle and (verbs := _find_lemmas(f"{token.lemma} {token.particle}", "v")):
            kind = "Split" if token.is_split else "Adjacent"
            yield f"{kind} phrasal verbs, recall", bool(p and p.lemma in verbs)
        if p and len(p.spans) > 1 and p.lemma.count("_") == 1:
            yield "Split phrasal verbs, precision", bool(token.particle)
        if token.start in joined or token.tag in ("NUM", "AUX"):
            continue
        if token.tag == "PROPN":
            yield "Names kept from common senses", not (p and _is_common_sense(p.sense))
        elif not pos:
            function_word_starts.add(token.start)
        elif _find_lemmas(token.lemma, pos) and (
            p or pos != "r"
        ):  # many adverbs are function words
            yield "Content words found, with the right part of speech", bool(p and p.pos == pos)
    yield from (
        ("Annotations on function words", start in function_word_starts) for start in by_start
    )


def _find_lemmas(text: str, pos: str) -> list[str]:
    inventory, words = (
        load_lexicon().inventory,
        load_lexicon().english.find_words(normalize_phrase(text)),
    )
    return [inventory.get_lemma(word) for word in words if inventory.get_pos(word) == pos]


def _is_common_sense(sense: wsd.Sense) -> bool:
    inventory = load_lexicon().inventory
    return inventory.spellings[inventory.senses_by_key[sense.id] or 0].islower()


def main() -> None:
    """Print the table."""
    outcomes = defaultdict(list)
    for document in read_held_out_masc(Path(sys.argv[1])) if sys.argv[1:] else read_web_treebank():
        for measure, holds in iter_outcomes(*document):
            outcomes[measure].append(holds)
    common.print_header("Measure", "%", "Out of")
    for measure, values in sorted(outcomes.items()):
        common.print_row(measure, f"{100 * mean(values):.1f}", f"{len(values):,}")


if __name__ == "__main__":
    main()
