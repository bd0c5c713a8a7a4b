"""A small neural network, which is distilled into the tagger and the linker and does not ship.

It reconciles the sources' labels, and learns which forms behave alike. A token's embedding is the
sum of the embeddings of its *attributes*, which are its hashes in a few feature columns.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from wsd.arrays import FloatArray, IntArray
from wsd.build.finding.dataset import ACCURATE_PARSER, SOURCES, Dataset, Samples
from wsd.build.finding.parsing import SpellingVectors
from wsd.lexicon.lexicon import Lexicon
from wsd.lexicon.morphology import Morphology
from wsd.pipeline.features import COLUMNS
from wsd.pipeline.tagging import WORD_SLOTS
from wsd.progress import track_progress
from wsd.text.tokenizer import hash_text, normalize_token

# These were set by hand, and checked on held-out MASC.
_ATTRIBUTE_COLUMNS = [COLUMNS.index(name) for name in ("form", "options", "shape", "role")]
_MAX_FORMS = 64_000  # that have an embedding
_EMBEDDING_SIZE, _FIRST_HIDDEN_SIZE, _SECOND_HIDDEN_SIZE = 40, 128, 64
_MIN_FORM_COUNT, _MIN_RESIDUAL_COUNT = 4, 40  # occurrences for an embedding, and for a residual
_FORM_DROPOUT, _NEVER_DROPPED_FORMS = 0.08, 2_000
_SOURCE_REPEATS = [1, 4, 1, 1]  # how often an epoch uses each source's samples
_BATCH_SIZE, _LEARNING_RATE, _WEIGHT_DECAY = 512, 4e-3, 0.05
_LOWER_CASE_SIZE, _TITLE_CASE_SIZE = 160, 90  # principal components of a form's two vectors
_INDICATOR_WEIGHT = 3  # relative to those components, whose standard deviation is about 1

_NAME_INDICATORS = {"noun.location": 1, "noun.object": 1, "noun.group": 2, "noun.person": 3}
_INFERENCE_BATCH_SIZE = 5_000


@dataclass(frozen=True, eq=False)
class TeacherOutput:
    """What the student is distilled from.

    form_embeddings: (forms, size), in order of decreasing frequency.
    word_probabilities, link_probabilities: (samples, classes).
    """

    forms: list[str]
    form_embeddings: FloatArray
    word_probabilities: FloatArray
    link_probabilities: FloatArray


class _AttributeEmbedding(nn.Module):
    """Row 0 is the blank. The forms follow, by decreasing frequency, and then other attributes.

    A form's embedding is a linear map of its pretrained features. A frequent form also has a
    learned residual, and the other attributes have only that.
    """

    def __init__(self, form_features: FloatArray, frequent_count: int, row_count: int) -> None:
        super().__init__()
        form_count, feature_count = form_features.shape
        padding = [(1, row_count - form_count - 1), (0, 0)]
        self.features = torch.from_numpy(np.pad(form_features, padding))
        self.projection = nn.Linear(feature_count, _EMBEDDING_SIZE, bias=False)
        has_residual = torch.ones(row_count, dtype=torch.bool)
        has_residual[0] = has_residual[frequent_count + 1 : form_count + 1] = False
        self.residual_rows = has_residual.cumsum(0) * has_residual
        self.residuals = nn.Embedding(int(has_residual.sum()) + 1, _EMBEDDING_SIZE, padding_idx=0)
        self.residuals.weight.data *= 0.1

    def embed_attributes(self, rows: Tensor) -> Tensor:
        """Return the embeddings in some rows."""
        return self.projection(self.features[rows]) + self.residuals(self.residual_rows[rows])

    def embed_tokens(self, rows: Tensor) -> Tensor:
        """Return (tokens, size), given (tokens, attributes) rows. Training drops some forms."""
        is_dropped = torch.rand(len(rows)) < _FORM_DROPOUT * self.training
        is_kept = (rows[:, 0] < _NEVER_DROPPED_FORMS) | ~is_dropped
        rows = torch.cat([(rows[:, 0] * is_kept)[:, None], rows[:, 1:]], dim=1)
        distinct, indices = rows.unique(return_inverse=True)
        return nn.functional.embedding(indices, self.embed_attributes(distinct)).sum(1)


class _Classifier(nn.Module):
    """Two hidden layers over the embeddings of a sample's slots, with a bias for each source.

    type_rows, conjunct_rows: the embedding rows of each token type, and of each sample's conjuncts.
    """

    def __init__(
        self,
        samples: Samples,
        embedding: _AttributeEmbedding,
        type_rows: Tensor,
        conjunct_rows: Tensor,
    ) -> None:
        super().__init__()
        self.samples, self.embedding = samples, embedding
        self.type_rows, self.conjunct_rows = type_rows, conjunct_rows
        input_size = (samples.slots.shape[1] + samples.conjuncts.shape[1]) * _EMBEDDING_SIZE
        self.first_layer = nn.Linear(input_size, _FIRST_HIDDEN_SIZE)
        self.second_layer = nn.Linear(_FIRST_HIDDEN_SIZE, _SECOND_HIDDEN_SIZE)
        self.output_layer = nn.Linear(_SECOND_HIDDEN_SIZE, samples.is_correct.shape[1])
        self.source_biases = nn.Parameter(torch.zeros(len(SOURCES), _FIRST_HIDDEN_SIZE))

    def forward(self, rows: IntArray, sources: IntArray | int) -> Tensor:
        """Return (rows, classes) log probabilities."""
        types, indices = torch.from_numpy(self.samples.slots[rows]).unique(return_inverse=True)
        tokens = nn.functional.embedding(
            indices, self.embedding.embed_tokens(self.type_rows[types])
        )
        conjuncts = self.embedding.embed_attributes(self.conjunct_rows[rows])
        inputs = torch.cat([tokens, conjuncts], dim=1).flatten(1)
        hidden = (self.first_layer(inputs) + self.source_biases[torch.as_tensor(sources)]).relu()
        scores = self.output_layer(self.second_layer(hidden).relu())
        return (scores + torch.from_numpy(self.samples.log_odds[rows]).clamp(min=-30)).log_softmax(
            1
        )

    def compute_loss(self, rows: IntArray, sources: IntArray | int) -> Tensor:
        """Return the negative log marginal likelihood of the correct classes."""
        is_wrong = torch.from_numpy(~self.samples.is_correct[rows])
        return -self(rows, sources).masked_fill(is_wrong, -1e4).logsumexp(1).sum() / _BATCH_SIZE

    def predict_probabilities(self) -> FloatArray:
        """Return (samples, classes), with the accurate parser's bias."""
        count = len(self.samples.slots)
        batches = np.array_split(np.arange(count), count // _INFERENCE_BATCH_SIZE + 1)
        return torch.cat([self(rows, ACCURATE_PARSER).exp() for rows in batches]).numpy()


def train_teacher(
    dataset: Dataset,
    lexicon: Lexicon,
    vocabulary: Iterable[str],
    vectors: SpellingVectors,
    epochs: int,
) -> TeacherOutput:
    """Fit the teacher, and relabel every sample. `vocabulary` has the forms of `dataset`."""
    assert lexicon.english
    torch.manual_seed(0)
    attributes = dataset.compute_columns(lexicon)[:, _ATTRIBUTE_COLUMNS]
    forms, frequent_count = _select_forms(dataset.words, attributes[:, 0], vocabulary, vectors)
    others = np.unique(np.append(attributes[:, 1:], dataset.links.conjuncts)).tolist()
    hashes = dict.fromkeys([0, *map(hash_text, forms), *others])
    get_rows = np.vectorize({value: row for row, value in enumerate(hashes)}.get, otypes=[int])
    form_features = _compute_form_features(forms, vectors, lexicon.english)
    embedding = _AttributeEmbedding(form_features, frequent_count, len(hashes))
    type_rows = torch.from_numpy(get_rows(attributes, 0))
    tagger, linker = model = nn.ModuleList(
        _Classifier(samples, embedding, type_rows, torch.from_numpy(get_rows(samples.conjuncts)))
        for samples in (dataset.words, dataset.links)
    )

    batches = list(_iter_batches(dataset, epochs))
    optimizer = torch.optim.AdamW(
        model.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True
    )
    for step, (word_rows, link_rows) in enumerate(track_progress(batches, "Training"), 1):
        progress = step / len(batches)
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(20 * progress, 1 - progress)
        optimizer.zero_grad()
        # SemCor labels only joined links, which a bias of its own would explain away.
        loss = linker.compute_loss(link_rows, ACCURATE_PARSER)
        (loss + tagger.compute_loss(word_rows, dataset.words.sources[word_rows])).backward()
        optimizer.step()

    model.eval()
    with torch.no_grad():
        form_embeddings = embedding.embed_attributes(torch.arange(len(forms)) + 1).numpy()
        return TeacherOutput(
            forms, form_embeddings, tagger.predict_probabilities(), linker.predict_probabilities()
        )


def _select_forms(
    words: Samples, form_hashes: IntArray, vocabulary: Iterable[str], vectors: SpellingVectors
) -> tuple[list[str], int]:
    """Return the forms that get embeddings, by decreasing frequency, and how many are frequent."""
    forms_by_hash, counts = {hash_text(form): form for form in vocabulary}, Counter[str]()
    types = words.slots[:, [WORD_SLOTS.names.index(slot) for slot in ("left", "target")]]
    type_counts = np.bincount(types.ravel(), minlength=len(form_hashes))
    for form_hash, count in zip(form_hashes.tolist(), type_counts.tolist(), strict=True):
        if form_hash:  # a blank or a stop has 0
            counts[forms_by_hash[form_hash]] += count
    attested = [form for form, count in counts.most_common() if count >= _MIN_FORM_COUNT]
    pretrained = map(normalize_token, filter(str.isalpha, vectors.rows))
    forms = list(dict.fromkeys([*attested, *pretrained]))[:_MAX_FORMS]
    return forms, sum(counts[form] >= _MIN_RESIDUAL_COUNT for form in forms)


def _compute_form_features(
    forms: list[str], vectors: SpellingVectors, morphology: Morphology
) -> FloatArray:
    """Return (forms, features): the vectors of two spellings, and indicators of capitalisation."""
    titles, inventory = [form.capitalize() for form in forms], morphology.inventory
    indicators = np.zeros((len(forms), 6))
    for row, form in enumerate(forms):
        for sense in morphology.find_senses(form):
            column = _NAME_INDICATORS.get(inventory.senses[sense].supersense or "", 4)
            indicators[row, column if inventory.spellings[sense][0].isupper() else 0] = 1
    ranks = {spelling: rank for rank, spelling in enumerate(vectors.rows, 10)}
    lower_ranks, title_ranks = (
        [ranks.get(s, len(ranks)) for s in case] for case in (forms, titles)
    )
    indicators[:, 5] = np.log(lower_ranks) - np.log(title_ranks)
    parts = (
        _reduce_vectors(vectors, forms, _LOWER_CASE_SIZE),
        _reduce_vectors(vectors, titles, _TITLE_CASE_SIZE),
        _INDICATOR_WEIGHT * indicators,
    )
    return np.hstack(parts, dtype=np.float32)


def _reduce_vectors(vectors: SpellingVectors, spellings: list[str], size: int) -> FloatArray:
    """Return (spellings, size) half-whitened principal components. A missing vector is zero."""
    rows = np.array([vectors.rows.get(spelling, -1) for spelling in spellings])
    units = vectors.vectors[rows] / (np.linalg.norm(vectors.vectors[rows], axis=1)[:, None] + 1e-9)
    centred = (units - units[rows >= 0].mean(axis=0)) * (rows >= 0)[:, None]
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return centred @ axes[:, -size:] * (variances[-size:] * variances[-size:].mean()) ** -0.25


def _iter_batches(dataset: Dataset, epochs: int) -> Iterator[tuple[IntArray, IntArray]]:
    """Yield shuffled rows of the word samples and of the link samples."""
    generator = np.random.default_rng(0)
    word_rows, link_rows = (
        np.arange(len(samples.slots)).repeat(np.take(_SOURCE_REPEATS, samples.sources))
        for samples in (dataset.words, dataset.links)
    )
    step_count = len(word_rows) // _BATCH_SIZE + 1
    for _ in range(epochs):
        yield from zip(
            np.array_split(generator.permutation(word_rows), step_count),
            np.array_split(generator.permutation(link_rows), step_count),
            strict=True,
        )
