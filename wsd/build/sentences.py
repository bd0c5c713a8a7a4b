"""The sentences of NLTK's open corpora that the parsers label for the tagger."""

import html
import re
from collections.abc import Iterable
from zlib import crc32

from wsd.lexicon.nltk_data import CorpusPath, download_corpus

_MAX_SENTENCE_LENGTH = 400  # characters
_STRAY_SPACE = re.compile(r" (?=[.,;:!?%)\]]|(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b)|(?<=[($\[]) ")
_PARTICLE = re.compile(r" (?:up|down|off|out|away|back|over|around|apart|aside)\b")


def read_masc_sentences(*, held_out: bool) -> list[str]:
    """Return MASC's speech, mail, blogs, news and fiction. One file in ten is held out."""
    directory = download_corpus("masc_tagged")
    paths = [path for part in ("spoken", "written") for path in _list_files(directory / part)]
    texts = (_read_text(path) for path in paths if _is_sampled(path.name, 10) == held_out)
    return _clean_lines(line for text in texts for line in re.sub(r"_\S+", "", text).splitlines())


def read_held_out_sentences() -> list[str]:
    """Return the sentences on which the tagger's settings are chosen."""
    return [text for text in read_masc_sentences(held_out=True) if _is_sampled(text, 2)]


def read_review_sentences() -> list[str]:
    """Return customers' reviews, which are short, informal and loosely capitalised."""
    products = _list_files(download_corpus("product_reviews_2"))
    texts = (_read_text(path) for path in products if path.name != "README.txt")
    sentences = [line.partition("##")[2] for text in texts for line in text.splitlines()]
    comparisons = _read_text(download_corpus("comparative_sentences") / "labeledSentences.txt")
    sentences += re.findall(r"(?m)^[A-Z].*", comparisons)
    notes = []
    for name in ("IntegratedCons.txt", "IntegratedPros.txt"):
        text = html.unescape(_read_text(download_corpus("pros_cons") / name))
        notes += re.findall("<(?:Pros|Cons)>(.*)</", text)
    return _clean_lines(sentences) + [note for note in _clean_lines(notes) if _is_sampled(note, 4)]


def read_edited_sentences(examples: Iterable[str]) -> list[str]:
    """Return `examples`, a quarter of FrameNet's sentences, and all of those with a particle."""
    paths = _list_files(download_corpus("framenet_v17") / "lu")
    units = (_read_text(path) for path in paths if path.name.endswith(".xml"))
    distinct = {text for unit in units for text in re.findall("<text>(.*?)</text>", unit)}
    framenet = _clean_lines(map(html.unescape, sorted(distinct)))
    return _clean_lines(examples) + [
        s for s in framenet if _is_sampled(s, 4) or _PARTICLE.search(s)
    ]


def _clean_lines(lines: Iterable[str]) -> list[str]:
    """Return the distinct lines that have a word and are not too long, detokenised."""
    quoted = (line.replace("``", '"').replace("''", '"') for line in lines)
    texts = dict.fromkeys(_STRAY_SPACE.sub("", " ".join(line.split())) for line in quoted)
    return [t for t in texts if re.search("[a-zA-Z]{2}", t) and len(t) <= _MAX_SENTENCE_LENGTH]


def _list_files(directory: CorpusPath) -> list[CorpusPath]:
    paths: list[CorpusPath] = list(directory.iterdir())
    return sorted(paths, key=str)


def _read_text(path: CorpusPath) -> str:
    return path.read_bytes().decode("utf-8", "ignore")


def _is_sampled(text: str, stride: int) -> bool:
    return crc32(text.encode()) % stride == 0
