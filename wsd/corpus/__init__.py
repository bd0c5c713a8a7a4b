"""Labelled corpora as streams of examples. The file readers are imported on first use."""

from wsd.corpus.corpus import Corpus
from wsd.corpus.example import Example, ExampleBatch
from wsd.corpus.reading import read_corpus

__all__ = ["Corpus", "Example", "ExampleBatch", "read_corpus"]
