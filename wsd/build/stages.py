"""The stages of the build. Each caches its result in the work directory, so none runs twice."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from wsd.build import sentences
from wsd.build.finding.idioms import find_idioms
from wsd.build.finding.parsing import ParserData, run_parsers
from wsd.build.finding.tagger import train_tagger
from wsd.build.lexemes import build_lexeme_table
from wsd.build.senses import adapter, corpora
from wsd.build.senses.candidates import CandidateTable
from wsd.build.senses.contexts import ContextIndex
from wsd.build.senses.dataset import DEFINITIONS, Dataset, concatenate_datasets
from wsd.build.senses.export import export_vectors
from wsd.build.senses.finetuning import FineTunedVectors, FineTuningConfig, SenseModel
from wsd.build.wordnet import build_morphology, read_wordnet
from wsd.classifiers.centroids import CentroidScorer
from wsd.classifiers.feature_counts import FeatureCountScorer
from wsd.classifiers.informed import InformedClassifier
from wsd.corpus.corpus import Corpus
from wsd.corpus.example import Example
from wsd.corpus.file import CorpusFile
from wsd.corpus.labels import find_sense_key
from wsd.corpus.xml_formats import read_semcor
from wsd.files import replace_atomically
from wsd.lexicon import lexicon as files
from wsd.lexicon.lexemes import LexemeTable
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.tagger import Tagger
from wsd.lexicon.vectors import Embeddings, SenseVectors, WordVectors
from wsd.model.migrations import migrate_embeddings
from wsd.model.model import DEFAULT_MODEL_FILE, Model
from wsd.storage import (
    Tree,
    compute_checksum,
    deserialize_dataclass,
    encode_tree,
    map_file,
    serialize_dataclass,
    split_tensors,
)
from wsd.training.train import fit_model, make_untrained_model

INITIAL_VECTORS_FILE = "initial-vectors.wsd"
INTERLINGUAL_INDEX_FILE = "ili-map-pwn30.tab.gz"
TEXT_DIRECTORY = "text"


@dataclass(frozen=True)
class BuildConfig:
    """The inputs and the hyperparameters of a build.

    test_sentences: sentences that are left out of the unlabelled text.
    max_documents: of each labelled source, for a quick trial. None reads them all.
    """

    data_directory: Path
    work_directory: Path
    semcor_files: list[CorpusFile]
    test_sentences: Sequence[str] = ()
    max_documents: int | None = None
    fine_tuning: FineTuningConfig = field(default_factory=FineTuningConfig)


class Build:
    """Each property is a stage, which reads its cached result or else computes it."""

    def __init__(self, config: BuildConfig) -> None:
        self.config = config
        self._inventory, self._synsets = read_wordnet(
            config.data_directory / INTERLINGUAL_INDEX_FILE
        )

    def write_files(self, output_directory: Path) -> None:
        """Write the lexicon and the default model."""
        embeddings = self.embeddings
        lexicon = replace(self.word_finder, embeddings=embeddings, installed_embeddings=embeddings)
        model = train_default_model(lexicon, self._semcor_examples)
        records = {
            files.MORPHOLOGY_FILE: lexicon.english,
            files.TAGGER_FILE: lexicon.tagger,
            files.LEXEMES_FILE: lexicon.lexemes,
            files.GENERIC_LEXEMES_FILE: build_lexeme_table(None, None),
            files.EMBEDDINGS_FILE: embeddings,
        }
        for name, record in records.items():
            write_tree(serialize_dataclass(record), output_directory / name)
        write_tree(model.serialize(), output_directory / DEFAULT_MODEL_FILE)

    @cached_property
    def word_finder(self) -> Lexicon:
        """A lexicon with the morphology, the tagger and the lexeme table, but no embeddings."""
        semcor = self.config.semcor_files
        morphology = self._load_or_compute(
            "morphology",
            Morphology,
            lambda: build_morphology(self._inventory, semcor, self._parser_data.vectors.rows),
        )
        tagger = self._load_or_compute(
            "tagger",
            Tagger,
            lambda: train_tagger(morphology, self._synsets, semcor, self._parser_data),
        )
        build_table = partial(
            build_lexeme_table, morphology, tagger, self._initial_vectors[0].lemmas
        )
        return Lexicon(
            self._load_or_compute("lexemes", LexemeTable, build_table), morphology, tagger
        )

    @cached_property
    def dataset(self) -> Dataset:
        """The labelled corpora and the unlabelled text, which is cached one file at a time."""
        shards = [self._load_or_compute("dataset-labelled", Dataset, self._encode_labelled)]
        excluded = set[str]().union(*map(corpora.compute_fingerprints, self.config.test_sentences))

        def encode_file(path: Path) -> Dataset:
            texts = corpora.read_text_documents(path)
            return adapter.encode_unlabelled(texts, self.word_finder, excluded)

        for path in sorted((self.config.data_directory / TEXT_DIRECTORY).glob("*.txt.xz")):
            name = f"dataset-text-{path.name.removesuffix('.txt.xz')}"
            shards.append(self._load_or_compute(name, Dataset, partial(encode_file, path)))
        return concatenate_datasets(shards)

    @cached_property
    def fine_tuned_vectors(self) -> FineTunedVectors:
        """The initial sense vectors, and what training on the dataset adds to them."""

        def fine_tune() -> FineTunedVectors:
            senses, config = self._initial_vectors[1], self.config.fine_tuning
            return SenseModel(self._candidates, self._contexts, senses, config).fit()

        return self._load_or_compute("fine-tuned", FineTunedVectors, fine_tune)

    @cached_property
    def embeddings(self) -> Embeddings:
        """The quantised vectors, with their weights and the idioms."""

        def compute_embeddings() -> Embeddings:
            words, initial = self._initial_vectors
            senses = export_vectors(
                self._candidates, self._contexts, initial, self.fine_tuned_vectors
            )
            embeddings = Embeddings(
                words, senses, find_idioms(self._morphology, words, self._synsets)
            )
            edition = compute_checksum(*split_tensors(serialize_dataclass(embeddings)))
            return replace(embeddings, edition=edition)

        return self._load_or_compute("embeddings", Embeddings, compute_embeddings)

    def _encode_labelled(self) -> Dataset:
        config, inventory = self.config, self._inventory
        sources = corpora.read_labelled_corpora(
            config.data_directory, self._semcor_examples, inventory
        )
        sources[DEFINITIONS] = corpora.create_definition_documents(self._synsets, inventory)
        shards = [
            adapter.encode_labelled(source, documents[: config.max_documents], self.word_finder)
            for source, documents in sources.items()
        ]
        return concatenate_datasets(shards)

    @property
    def _morphology(self) -> Morphology:
        assert self.word_finder.english
        return self.word_finder.english

    @cached_property
    def _candidates(self) -> CandidateTable:
        return CandidateTable(
            self.dataset, adapter.encode_inventory(self._morphology, self._synsets)
        )

    @cached_property
    def _contexts(self) -> ContextIndex:
        return ContextIndex(self.dataset, self._initial_vectors[0])

    @cached_property
    def _initial_vectors(self) -> tuple[WordVectors, SenseVectors]:
        tree = map_file(self.config.data_directory / INITIAL_VECTORS_FILE)
        initial = deserialize_dataclass(
            Embeddings, migrate_embeddings(tree) if "morphology" in tree else tree
        )
        assert initial.word_vectors and initial.sense_vectors
        return initial.word_vectors, initial.sense_vectors

    @cached_property
    def _semcor_examples(self) -> list[Example]:
        find_key = partial(find_sense_key, inventory=self._inventory)
        return [e for file in self.config.semcor_files for e in read_semcor(file, find_key)]

    @cached_property
    def _parser_data(self) -> ParserData:
        examples = (example for synset in self._synsets for example in synset.examples)
        return run_parsers(
            self._inventory,
            informal=sentences.read_masc_sentences(held_out=False)
            + sentences.read_review_sentences(),
            edited=sentences.read_edited_sentences(examples),
            held_out=sentences.read_masc_sentences(held_out=True),
            cache_directory=self.config.work_directory,
        )

    def _load_or_compute[Record](
        self, name: str, cls: type[Record], compute: Callable[[], Any]
    ) -> Record:
        path = self.config.work_directory / f"{name}.wsd"
        if not path.exists():
            print(f"Computing {path}", file=sys.stderr)
            write_tree(serialize_dataclass(compute()), path)
        return deserialize_dataclass(cls, map_file(path))


def train_default_model(lexicon: Lexicon, semcor: Sequence[Example]) -> Model:
    """Return the informed model of `semcor`, without centroids and with no weight on its counts.

    The sense vectors have learned the same labels, so those terms would only cost time. The counts
    stay for `parameters`, `top_features` and `base=`.
    """
    corpus = Corpus(semcor.__iter__, "semcor", label_case="keep")
    model = fit_model(corpus, make_untrained_model(lexicon, InformedClassifier()), lexicon)
    classifier = model.classifier
    assert isinstance(classifier, InformedClassifier)
    centroids = classifier.scorers[CentroidScorer.name]
    assert isinstance(centroids, CentroidScorer)
    centroids = replace(
        centroids,
        rows=(0 * centroids.rows).astype("uint8"),
        examples=(0 * centroids.examples).astype("uint8"),
        vectors=centroids.vectors[:1],
        scales=centroids.scales[:1],
        constants=centroids.constants[:1],
    )
    zeros = {term: [0.0, 0.0] for term in FeatureCountScorer.terms | CentroidScorer.terms}
    scorers = classifier.scorers | {CentroidScorer.name: centroids}
    classifier = replace(classifier, scorers=scorers, weights=classifier.weights | zeros)
    return Model(model.dictionary, classifier, model.training)


def write_tree(tree: Tree, path: Path) -> None:
    """Write a model file atomically."""
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(encode_tree(tree))
