"""Readers for the labelled corpora and the unlabelled text, and the held-out split."""

import gzip
import json
import lzma
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path, PurePath
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile
from zlib import crc32

from wsd.build.senses.dataset import HELD_OUT
from wsd.build.senses.glosstag import GLOSS_CORPUS_FILE
from wsd.build.wordnet import Synset
from wsd.corpus.example import Example
from wsd.lexicon.inventory import Inventory, get_key_pos

# One in this many is held out: of SemCor's fully labelled documents, of MASC's documents, and of
# the synsets, whose definitions and examples are held out together.
_SEMCOR_STRIDE, _MASC_STRIDE, _SYNSET_STRIDE = 12, 4, 24

_POORLY_MAPPED_LEMMAS = ("be", "have", "do", "say", "can", "will")
_MASC_POS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_GLOSS_SOURCES = {"def": "glosses", "ex": "examples"}
_GLOSS_DELIMITERS = ('"', "“", "”", ";")
_CLOSING_TOKEN = re.compile(r"[.,;:!?%)\]]+|''|n't|'(?:s|re|ve|ll|d|m)?")
_OPENING_TOKENS = ("(", "[", "$", "``")
_NON_LETTERS = re.compile("[^a-z]+")
_FINGERPRINT_LENGTH = 6  # words

type Span = tuple[int, int]


class Label(NamedTuple):
    """A character span, and its correct senses as indices into the inventory."""

    span: Span
    senses: list[int]


class Sentence(NamedTuple):
    """A sentence and its labels, in order of position."""

    text: str
    labels: list[Label]


type Document = list[Sentence]
type Corpora = dict[str, list[Document]]  # by source name


def read_labelled_corpora(
    data_directory: Path, semcor: Iterable[Example], inventory: Inventory
) -> Corpora:
    """Return SemCor, MASC and the Gloss Corpus, each split into training and held-out sources."""
    corpora = defaultdict[str, list[Document]](list)
    for source, is_held_out, document in (
        *_split_semcor(semcor, inventory),
        *read_masc(data_directory / "masc-senses", inventory),
        *read_gloss_corpus(data_directory / "gloss-corpus", inventory),
    ):
        corpora[HELD_OUT + source if is_held_out else source].append(document)
    return dict(corpora)


def convert_examples(examples: Iterable[Example], inventory: Inventory) -> Document:
    """Return consecutive examples, which must have spans and sense keys, as one document."""
    document = []
    for sentence, run in groupby(examples, attrgetter("sentence")):
        labels = [Label(e.span, _find_senses(e.senses, inventory)) for e in run if e.span]
        is_text = isinstance(sentence, str)
        document.append(Sentence(sentence, labels) if is_text else join_tokens(sentence, labels))
    return document


def join_tokens(tokens: Sequence[str], labels: Iterable[Label]) -> Sentence:
    """Join `tokens` with conventional spacing. The spans of `labels` are token ranges."""
    text, spans = "", []
    for previous, token in zip(["(", *tokens], tokens, strict=False):
        text += "" if previous in _OPENING_TOKENS or _CLOSING_TOKEN.fullmatch(token) else " "
        start, text = len(text), text + ('"' if token in ("``", "''") else token)
        spans.append((start, len(text)))
    converted = [Label((spans[a][0], spans[b - 1][1]), senses) for (a, b), senses in labels]
    return Sentence(text, sorted(converted))


def _split_semcor(
    examples: Iterable[Example], inventory: Inventory
) -> Iterator[tuple[str, bool, Document]]:
    documents = {str(name): list(run) for name, run in groupby(examples, attrgetter("document"))}
    complete = sorted(name for name, run in documents.items() if any(e.pos != "v" for e in run))
    for name, run in documents.items():
        yield "semcor", name in complete[::_SEMCOR_STRIDE], convert_examples(run, inventory)


def read_masc(directory: Path, inventory: Inventory) -> Iterator[tuple[str, bool, Document]]:
    """Yield (source, is_held_out, document). Each Oxford label maps to a set of WordNet senses."""
    lines = (directory / "manual_map.txt").read_text(encoding="utf-8").splitlines()
    keys_by_label = {label: keys.split(",") for label, keys in map(str.split, lines)}
    with ZipFile(directory / "masc.zip") as archive:
        files = {n: archive.read(n) for n in sorted(archive.namelist()) if n.endswith(".xml")}
    for name, xml in files.items():
        document, text, labels = list[Sentence](), "", list[Label]()
        for word in (element.attrib for element in fromstring(xml)):
            if text and word["break_level"] in ("SENTENCE_BREAK", "PARAGRAPH_BREAK"):
                document.append(Sentence(text, labels))
                text, labels = "", []
            text += " " if text and word["break_level"] != "NO_BREAK" else ""
            start, text = len(text), text + word["text"]
            keys = [
                key
                for key in keys_by_label.get(word.get("sense", ""), ())
                if key.startswith(f"{word['lemma']}%")
                and get_key_pos(key) == _MASC_POS.get(word["pos"])
            ]
            senses = _find_senses(keys, inventory)
            if senses and word["lemma"] not in _POORLY_MAPPED_LEMMAS and text[-1].isalpha():
                labels.append(Label((start, len(text)), senses))
        is_held_out = crc32(PurePath(name).name.partition(".")[0].encode()) % _MASC_STRIDE == 0
        yield "masc", is_held_out, [*document, Sentence(text, labels)]


def read_gloss_corpus(
    directory: Path, inventory: Inventory
) -> Iterator[tuple[str, bool, Document]]:
    """Yield (source, is_held_out, document) for each labelled definition and example."""
    with gzip.open(directory / GLOSS_CORPUS_FILE, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            tokens, own_senses = row["tokens"], _find_senses(row["synset_keys"], inventory)
            words = [index for index, token in enumerate(tokens) if token not in _GLOSS_DELIMITERS]
            if row["part"] not in _GLOSS_SOURCES or not words or not own_senses:
                continue
            first, last, labels = words[0], words[-1], []
            for label in row["labels"]:
                start, end = label["idx"][0], label["idx"][0] + 1
                while end in label["idx"]:  # a discontinuous multiword is labelled at its start
                    end += 1
                senses = _find_senses(label["keys"], inventory)
                if senses and first <= start and end <= last + 1:
                    labels.append(Label((start - first, end - first), senses))
            if labels:
                is_held_out = bool(inventory.synsets[own_senses[0]] % _SYNSET_STRIDE == 0)
                sentence = join_tokens(tokens[first : last + 1], labels)
                yield _GLOSS_SOURCES[row["part"]], is_held_out, [sentence]


def create_definition_documents(synsets: list[Synset], inventory: Inventory) -> list[Document]:
    """Label each definition as a topic of its own synset's senses, and of one relative's.

    Only the senses of ambiguous words get labels. The spans are empty.
    """
    generator, labels = random.Random(0), defaultdict[int, list[Label]](list)
    for word in range(len(inventory)):
        if len(senses := inventory.get_senses(word)) > 1:
            for sense in senses:
                own = int(inventory.synsets[sense])
                relations = synsets[own].related
                related = [s for kind in relations if kind != "opposite" for s in relations[kind]]
                for synset in (own, generator.choice(related or [own])):
                    labels[synset].append(Label((0, 0), [sense]))
    return [[Sentence(synsets[synset].definition, labels[synset])] for synset in sorted(labels)]


def read_text_documents(path: Path) -> list[str]:
    """Return the documents of a .txt.xz file: a paragraph a line, and a blank line after each."""
    documents = lzma.decompress(path.read_bytes()).decode().split("\n\n")
    return [document.replace("\n", "\n\n") for document in documents]


def compute_fingerprints(sentence: str) -> set[str]:
    """Return the first and the last six words, which identify a sentence in any tokenisation."""
    words = _NON_LETTERS.sub(" ", sentence.lower()).split()
    return {" ".join(words[:_FINGERPRINT_LENGTH]), " ".join(words[-_FINGERPRINT_LENGTH:])}


def _find_senses(keys: Iterable[str], inventory: Inventory) -> list[int]:
    return [sense for key in keys if (sense := inventory.senses_by_key[key]) is not None]
