"""The run time's context vectors in PyTorch, with the augmentations that training uses."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize, pad

from wsd.build.senses.candidates import compute_offsets, expand_ranges, to_tensor
from wsd.build.senses.dataset import Dataset
from wsd.lexicon.vectors import WordVectors
from wsd.pipeline.context import CONTENT_SLOTS
from wsd.text.doc import CONTEXT_SENTENCES

_MAX_WINDOW = 100  # content words on each side


class Augmentation(NamedTuple):
    """The rates at which contexts are degraded at random.

    lone: the neighbouring sentences are left out.
    query: the context becomes a keyword query of the nearest few content words.
    dropout: one word is replaced by an unknown one.
    """

    lone: float = 0
    query: float = 0
    dropout: float = 0


class ContextIndex:
    """A dataset's tokens as rows of some word vectors."""

    def __init__(self, dataset: Dataset, words: WordVectors) -> None:
        self.words = words
        self.topics, self.locals, self.inflection_vectors, self.projection = (
            to_tensor(table).float()
            for table in (
                words.topics,
                words.locals,
                words.inflections,
                words.projection * words.projection_scales,
            )
        )
        rows = {lemma: row for row, lemma in enumerate(words.lemmas)}
        type_rows = np.array([rows.get(lemma, 0) for lemma in dataset.type_lemmas])
        tokens = to_tensor(dataset.tokens)
        # Index -1 is a blank token, for the slots that are outside the sentence.
        self.lemmas = pad(to_tensor(type_rows)[tokens], (0, 1))
        self.inflections = pad(to_tensor(dataset.type_inflections)[tokens], (0, 1))
        self.capitals = pad(to_tensor(dataset.type_capitals).char()[tokens], (0, 1))
        is_content = to_tensor(dataset.type_is_content)[tokens]
        self.content_tokens = pad(is_content.nonzero()[:, 0], (0, 1), value=-1)
        self.content_counts = compute_offsets(is_content)  # before each token
        self.starts, self.ends = to_tensor(dataset.target_starts), to_tensor(dataset.target_ends)
        self.sentences = pad(to_tensor(dataset.sentence_starts), (0, 1), value=len(tokens))
        self.documents = pad(to_tensor(dataset.document_starts), (0, 1), value=len(tokens))
        has_capital = to_tensor(np.array([text != text.lower() for text in dataset.type_texts]))
        self.is_cased = compute_offsets(has_capital[tokens])[self.sentences].diff() > 0

    def embed_contexts(self, targets: Tensor, augmentation: Augmentation) -> tuple[Tensor, Tensor]:
        """Return (targets, size) context vectors, and (targets,) 1 or -1 where case is informative.

        Every span below is a (start, end) row.
        """

        def sample_mask(rate: float, *shape: int) -> Tensor:
            return torch.rand(shape) < rate

        def offset_by(values: Tensor, *steps: int) -> Tensor:
            return values + torch.tensor(steps)

        def clip_spans(spans: Tensor, limits: Tensor) -> Tensor:
            return spans.clamp(limits[:, :1], limits[:, 1:])

        target = torch.stack([self.starts[targets], self.ends[targets]], 1)
        start, count = target[:, :1].contiguous(), len(targets)
        number = torch.searchsorted(self.sentences, start, right=True) - 1
        sentence = self.sentences[offset_by(number, 0, 1)]
        document = self.documents[
            offset_by(torch.searchsorted(self.documents, start, right=True), -1, 0)
        ]
        neighbours = offset_by(number, -CONTEXT_SENTENCES, CONTEXT_SENTENCES + 1).clamp(
            0, len(self.is_cased)
        )
        context = clip_spans(self.sentences[neighbours], document)

        # These three spans count content words.
        inner, middle, outer = (self.content_counts[span] for span in (target, sentence, context))
        limits = offset_by(inner, -_MAX_WINDOW, _MAX_WINDOW)
        is_query = sample_mask(augmentation.query, count, 1)
        widths = torch.randint(4, (count, 2)) * torch.tensor([-1, 1])
        is_empty = start == target[:, 1:]
        middle = clip_spans(middle, torch.where(is_query & ~is_empty, inner + widths, limits))
        is_lone = is_query | sample_mask(augmentation.lone, count, 1)
        outer = torch.where(is_lone, middle, clip_spans(outer, limits))

        adjacent = offset_by(target.repeat(1, 3), -1, 0, -2, 1, -3, 2)
        adjacent = adjacent.where((adjacent >= sentence[:, :1]) & (adjacent < sentence[:, 1:]), -1)
        nearest = offset_by(inner.repeat(1, 3), -1, 0, -2, 1, -3, 2)
        nearest = nearest.where((nearest >= middle[:, :1]) & (nearest < middle[:, 1:]), -1)
        nearest = self.content_tokens[nearest]
        slots = torch.cat([torch.where(is_query, nearest, adjacent), nearest[:, :4], start], 1)
        slots = slots.where(~is_empty, -1)
        slot_lemmas = self.lemmas[slots] * ~sample_mask(augmentation.dropout, *slots.shape)
        slot_lemmas[:, -1] = 0  # the target shows only its inflection

        starts = torch.stack([middle[:, 0], inner[:, 1], outer[:, 0], middle[:, 1]], 1)
        sizes = torch.stack([inner[:, 0], middle[:, 1], middle[:, 0], outer[:, 1]], 1) - starts
        sizes = sizes.clamp(min=0).ravel()
        window = self.lemmas[self.content_tokens[expand_ranges(starts.ravel(), sizes)[0]]]
        window = window * ~sample_mask(augmentation.dropout, len(window))

        bags = compute_offsets(sizes)[:-1:2].contiguous()
        own, rest = (
            embedding_bag(window, self.topics, bags, mode="sum").unflatten(0, (-1, 2)).unbind(1)
        )
        near = embedding_bag(slot_lemmas[:, CONTENT_SLOTS], self.topics, mode="sum")
        topic = normalize(torch.stack([near, own, own + rest]), dim=2).mean(0)
        words = self.locals[slot_lemmas] + self.inflection_vectors[self.inflections[slots].long()]
        is_informative = self.is_cased[number] & (start > sentence[:, :1]) & ~is_query
        capitals = (self.capitals[start] * is_informative)[:, 0].float()
        return torch.cat([topic, words.flatten(1) @ self.projection], 1), capitals
