"""Training the log-linear tagger and linker that ship, by distillation from the teacher."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import torch

from wsd.arrays import FloatArray, IntArray
from wsd.build.finding.dataset import (
    WORDNET,
    LabelledText,
    Samples,
    Sentence,
    TrainingExample,
    build_dataset,
)
from wsd.build.finding.parser_examples import iter_parsed_texts
from wsd.build.finding.parsing import ParserData
from wsd.build.finding.semcor import estimate_join_rates, iter_semcor_texts, read_semcor_sentences
from wsd.build.finding.teacher import TeacherOutput, train_teacher
from wsd.build.lexemes import build_lexeme_table
from wsd.build.wordnet import Synset
from wsd.corpus.file import CorpusFile
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.morphology import Morphology
from wsd.lexicon.tagger import (
    CLASSES,
    LINK_CLASSES,
    Clusters,
    LinearClassifier,
    Tagger,
    Template,
)
from wsd.pipeline.features import DocFeatures, SlotLayout
from wsd.pipeline.multiwords import LINK_SLOTS
from wsd.pipeline.tagging import WORD_SLOTS, compute_weight_rows
from wsd.text.doc import PADDING, make_doc
from wsd.text.tokenizer import hash_text, split_forms

# Templates are separated by "|" or a line break, and their cells by a space.
_WORD_TEMPLATES = """
    target.case | target.form | target.cluster | target.options | target.form target.case
    target.cluster target.case | target.options target.shape
    left.form | right.form | left2.form | right2.form | left.cluster | right.cluster
    left2.sort | right2.sort | left3.sort | right3.sort | left4.sort
    target.form left.options | target.form right.options | target.form left2.role right2.role
    target.sort left.sort | target.sort right.sort
    target.sort left2.kind | target.sort right2.kind
    target.options left.kind | target.options right.kind | target.options right2.kind
    target.options left2.options | target.options left3.options
    left.sort left2.options | right.sort right2.kind | left.kind right.kind
    target.kind left.kind left2.options | target.kind right.kind right2.kind
    target.kind left.kind right.kind | left.kind left2.kind left3.kind
    target.case left.cluster | target.case right.cluster
    target.case left2.sort | target.case right2.sort
    target.cluster target.case left.case | target.cluster target.case right.case
    target.sort left.case right.case | target.sort left.case left2.case
    target.sort right.case right2.case | target.case left3.case left4.case
    target.case right3.case right4.case | target.case left2.case right2.case
    right2.role right3.role right4.role | left.kind left2.role right2.role
"""
_LINK_TEMPLATES = """
    first.lemma last.form | first.sort | first.cluster | last.form | last.cluster
    first.case last.case | left.form | left.sort | left2.kind | left.kind left2.kind
    right.form | right.sort | right2.sort | right.kind right2.kind
    second.form | second.sort | third.sort | fourth.kind | last2.sort | last3.kind
    second.kind third.kind | last3.kind last2.kind
    first.sort left.kind | first.sort second.kind | last.sort right.sort | last.sort right.kind
    last.sort last2.kind | left.kind right.kind | last.sort right2.kind
    first.lemma last.form left.options | first.lemma last.form right.kind
    first.lemma last.form right.sort | last.form right.kind right2.kind
    first.lemma last.form right.options | first.lemma last.form right2.role
    left.options right.kind right2.role
"""
# The sizes of the weight tables are primes, as large as the package has room for.
_WORD_TABLE_SIZE, _LINK_TABLE_SIZE = 499_979, 199_999
_FINE_CLUSTER_COUNT, _COARSE_CLUSTER_COUNT = 1_000, 120
_K_MEANS_ITERATIONS = 15
_TEMPERING = 0.5  # P(part of speech | form) is too sharp in SemCor, so its square root is the prior
_WEIGHT_SCALE = 1 / 32  # the log odds that one unit of a quantised weight is worth
_WORD_EPOCHS, _LINK_EPOCHS = 4, 10
_BATCH_SIZE, _LEARNING_RATE = 2_048, 0.15
_INITIAL_ACCUMULATOR = 1.0  # of AdaGrad, which limits the steps of rare features
# Added to the log odds that a capitalised word is a name, since a sense on a name misleads more
# than a noun that is skipped. It was set with the English Web Treebank's totals in view.
_NAME_BIAS = 0.9


def train_tagger(
    morphology: Morphology,
    synsets: list[Synset],
    semcor_files: Sequence[CorpusFile],
    parser_data: ParserData,
    *,
    epochs: int = 5,
) -> Tagger:
    """Return the tagger, from parses, SemCor and WordNet's examples. `epochs` is the teacher's."""
    # In the files where only verbs were labelled, the other words' tags are automatic.
    complete_files = (file for file in semcor_files if "brownv" not in str(file.path))
    semcor = read_semcor_sentences(complete_files, morphology.inventory)
    texts = [
        *iter_parsed_texts(parser_data, morphology),
        *iter_semcor_texts(semcor, morphology),
        *_iter_wordnet_texts(synsets, morphology),
    ]
    vocabulary = set(chain.from_iterable(split_forms(text) for text, _ in texts))

    def make_lexicon(tagger: Tagger) -> Lexicon:
        lexemes = build_lexeme_table(morphology, tagger, vocabulary=vocabulary)
        return Lexicon(lexemes, morphology, tagger)

    tagger = _make_untrained_tagger(len(morphology.inventory))
    lexicon = make_lexicon(tagger)
    dataset = build_dataset(texts, lexicon)
    teacher = train_teacher(dataset, lexicon, vocabulary, parser_data.vectors, epochs)

    tagger = replace(tagger, clusters=_cluster_forms(teacher))
    lexicon = make_lexicon(tagger)  # the lexeme table holds each form's clusters
    fit = partial(_fit_classifier, columns=dataset.compute_columns(lexicon))
    classifier = fit(
        tagger.classifier, WORD_SLOTS, dataset.words, teacher.word_probabilities, _WORD_EPOCHS
    )
    linker = fit(tagger.linker, LINK_SLOTS, dataset.links, teacher.link_probabilities, _LINK_EPOCHS)
    tagger = replace(tagger, classifier=_add_name_bias(classifier, lexicon), linker=linker)
    return replace(tagger, join_rates=estimate_join_rates(semcor, replace(lexicon, tagger=tagger)))


def _iter_wordnet_texts(synsets: list[Synset], morphology: Morphology) -> Iterator[LabelledText]:
    """Yield WordNet's examples, in which a word of the synset has a known part of speech."""
    inventory, words_by_synset = morphology.inventory, [list[int]() for _ in synsets]
    for sense, synset in enumerate(inventory.synsets.tolist()):
        words_by_synset[synset].append(inventory.get_word(sense))
    for record, words in zip(synsets, words_by_synset, strict=True):
        for text in record.examples:
            yield LabelledText(text, partial(_make_wordnet_example, words, morphology))


def _make_wordnet_example(
    words: list[int], morphology: Morphology, sentence: Sentence
) -> TrainingExample:
    candidates = [((i, i + 1), morphology.find_words(f)) for i, f in enumerate(sentence.forms)]
    candidates += [((k.start, k.end), tuple(k.words)) for k in sentence.links if not k.is_split]
    labels = [
        (span, morphology.inventory.get_pos(word))
        for word in words
        for span, readings in candidates
        if word in readings
    ]
    return TrainingExample(WORDNET, labels[:1], [])


def _make_untrained_tagger(word_count: int) -> Tagger:
    """Return the templates with zero weights, and one cluster that contains no form."""

    def make_classifier(listing: str, table_size: int, class_count: int) -> LinearClassifier:
        cell_lists = map(str.split, listing.strip().replace("\n", "|").split("|"))
        templates = [Template.from_cells(*cells) for cells in cell_lists]
        weights = np.zeros((table_size, class_count - 1), np.int16)
        return LinearClassifier(templates, weights, _WEIGHT_SCALE)

    return Tagger(
        make_classifier(_WORD_TEMPLATES, _WORD_TABLE_SIZE, len(CLASSES)),
        make_classifier(_LINK_TEMPLATES, _LINK_TABLE_SIZE, len(LINK_CLASSES)),
        Clusters(np.zeros(1, np.uint32), np.zeros(1, np.uint16), np.zeros(1, np.uint8)),
        _TEMPERING,
        np.zeros(word_count, np.float16),
    )


def _cluster_forms(teacher: TeacherOutput) -> Clusters:
    hashes = np.array(list(map(hash_text, teacher.forms))).astype(np.uint32)
    keys, rows = np.unique(hashes, return_index=True)
    fine, coarse = (
        _run_k_means(teacher.form_embeddings, count)[rows]
        for count in (_FINE_CLUSTER_COUNT, _COARSE_CLUSTER_COUNT)
    )
    return Clusters(keys, fine.astype(np.uint16), coarse.astype(np.uint8))


def _run_k_means(vectors: FloatArray, count: int) -> IntArray:
    """Return each vector's cluster. Earlier rows are more frequent forms, and weigh more."""
    weights = (np.arange(len(vectors)) + 50.0) ** -0.7
    initial = np.random.default_rng(0).choice(len(vectors), count, False, weights / weights.sum())
    centroids = vectors[initial]
    for _ in range(_K_MEANS_ITERATIONS):
        nearest = (vectors @ centroids.T - (centroids**2).sum(axis=1) / 2).argmax(axis=1)
        sums = [np.bincount(nearest, weights * column, count) for column in vectors.T]
        centroids = (sums / (np.bincount(nearest, weights, count) + 1e-9)).T.astype(np.float32)
    return nearest


def _fit_classifier(
    untrained: LinearClassifier,
    layout: SlotLayout,
    samples: Samples,
    targets: FloatArray,
    epochs: int,
    *,
    columns: IntArray,
) -> LinearClassifier:
    """Minimise the cross-entropy with (samples, classes) `targets` by AdaGrad, and quantise."""
    weights = torch.zeros(len(untrained.weights), targets.shape[1])
    squares, generator = torch.full_like(weights, _INITIAL_ACCUMULATOR), np.random.default_rng(0)
    for epoch in range(epochs):
        order = generator.permutation(len(targets))
        for rows in np.array_split(order, len(targets) // _BATCH_SIZE + 1):
            slots = samples.slots[rows].T
            conjuncts = samples.conjuncts[rows].T if samples.conjuncts.size else None
            features = compute_weight_rows(untrained, layout, columns, slots, conjuncts)
            bags = torch.from_numpy(features).T.contiguous()
            scores = torch.nn.functional.embedding_bag(bags, weights, mode="sum")
            errors = (scores + torch.from_numpy(samples.log_odds[rows])).softmax(1)
            errors -= torch.from_numpy(targets[rows])
            active, indices = bags.unique(return_inverse=True)
            gradient = torch.zeros(len(active), errors.shape[1])
            gradient.index_add_(0, indices.ravel(), errors.repeat_interleave(bags.shape[1], 0))
            squares[active] = total = squares[active] + gradient**2
            weights[active] -= _LEARNING_RATE * (1 - epoch / epochs) * gradient / total.sqrt()
    quantized = np.rint(weights.numpy() / untrained.scale).clip(-127, 127).astype(np.int8)
    return LinearClassifier.from_class_weights(untrained.templates, quantized, untrained.scale)


def _add_name_bias(classifier: LinearClassifier, lexicon: Lexicon) -> LinearClassifier:
    """Add `_NAME_BIAS` to the "target.case" feature, which all capitalised content words share."""
    columns = DocFeatures(lexicon, lexicon.lexemes.look_up(make_doc(["Word"]))).columns
    slots = np.full((len(WORD_SLOTS.names), 1), PADDING)
    case_only = replace(classifier, templates=[Template.from_cells("target.case")])
    row = compute_weight_rows(case_only, WORD_SLOTS, columns, slots).item()
    weights = classifier.weights.copy()
    weights[row] -= round(_NAME_BIAS / classifier.scale)  # they are log odds against `NO_SENSE`
    return replace(classifier, weights=weights)
