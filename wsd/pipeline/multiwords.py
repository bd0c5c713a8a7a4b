"""Finding the tokens that spell WordNet's multiwords, and deciding from context if they are one."""

from typing import NamedTuple

import numpy as np

from wsd.arrays import BoolArray, FloatArray, IntArray, compute_offsets, expand_ranges
from wsd.lexicon.lexemes import (
    ENDS_OBJECT,
    FOLLOWS_OBJECT,
    IS_CONTENT,
    IS_NUMBER,
    IS_SEPARABLE,
    STARTS_MULTIWORD,
    MultiwordTrie,
)
from wsd.lexicon.tagger import PARTICLE, PHRASE
from wsd.pipeline.features import DocFeatures, SlotLayout
from wsd.pipeline.tagging import compute_class_odds
from wsd.text.doc import BEFORE_DASH, BEFORE_HYPHEN, PADDING, Doc

MAX_OBJECT_TOKENS = 6  # between the pieces of a verb, as in "turn the lights off"
MIN_LINK_PROBABILITY = 0.5  # above which the tokens are joined
LINK_SLOTS = SlotLayout(
    {"left2": -2, "left": -1, "first": 0, "second": 1, "third": 2, "fourth": 3},
    {"last3": -3, "last2": -2, "last": -1, "right": 0, "right2": 1},
)

_IDIOM_WINDOW = 20  # tokens on each side that show what a sentence is about


class Links(NamedTuple):
    """Token sequences that spell a multiword: a first token, and then a range.

    starts: the first token.
    seconds, ends: the range. It follows the first token at once, unless an object splits a verb.
    nodes: the multiword, in the trie.
    """

    starts: IntArray
    seconds: IntArray
    ends: IntArray
    nodes: IntArray

    @property
    def gaps(self) -> IntArray:
        """How many tokens lie between the first token and the second."""
        return self.seconds - self.starts - 1

    @property
    def linker_ends(self) -> IntArray:
        """The end of the span that the linker reads. Of a second piece, only one token counts."""
        return np.where(self.gaps, self.seconds + 1, self.ends)

    def take(self, rows: IntArray) -> Links:
        """Return the links that some indices or a mask select."""
        return Links(*(column[rows] for column in self))

    def list_tokens(self) -> tuple[IntArray, IntArray]:
        """Return the tokens of all the links in order, and the link that each belongs to."""
        sizes = self.ends - self.seconds + 1
        tokens, owners = expand_ranges(self.seconds - 1, sizes)
        tokens[sizes.cumsum() - sizes] = self.starts
        return tokens, owners


def find_links(trie: MultiwordTrie, doc: Doc, is_free: BoolArray) -> Links:
    """Return every sequence of free tokens that spells a multiword, whether or not they overlap."""
    flags = doc.flags * is_free
    starts = (flags & STARTS_MULTIWORD).nonzero()[0]
    verbs = starts[flags.take(starts) & IS_SEPARABLE > 0]
    followers = ((flags & FOLLOWS_OBJECT > 0) & (doc.shapes & BEFORE_HYPHEN == 0)).nonzero()[0]
    barriers = (doc.flags & ENDS_OBJECT).nonzero()[0]
    limits = np.minimum(barriers.take(barriers.searchsorted(verbs)), verbs + 2 + MAX_OBJECT_TOKENS)
    firsts = followers.searchsorted(verbs + 2)
    indices, owners = expand_ranges(firsts, np.maximum(followers.searchsorted(limits) - firsts, 0))
    starts = starts[doc.shapes.take(starts) & BEFORE_DASH == 0]
    seconds = np.concatenate([starts + 1, followers.take(indices)])
    starts = np.concatenate([starts, verbs.take(owners)])

    rows, tokens, nodes = np.arange(len(starts)), seconds, trie.get_roots(doc.lexemes.take(starts))
    matches = [np.empty((3, 0), np.int64)]
    while len(rows):  # one iteration for each further token
        nodes, is_found = trie.follow_edges(nodes, doc.lexemes.take(tokens))
        found = (is_found & is_free.take(tokens)).nonzero()[0]
        matches.append(match := np.array([rows, tokens + 1, nodes]).take(found, axis=1))
        is_open = trie.has_children.take(match[2]) & (
            doc.shapes.take(match[1] - 1) & BEFORE_DASH == 0
        )
        rows, tokens, nodes = match[:, is_open]
    rows, ends, nodes = np.concatenate(matches, axis=1)
    links = Links(starts.take(rows), seconds.take(rows), ends, nodes)
    return links.take(_get_kinds(trie, links).nonzero()[0])


def get_link_conjuncts(trie: MultiwordTrie, links: Links) -> IntArray:
    """Return (2, links): hashes of each one's parts of speech and shape, broadly and exactly."""
    return trie.kind_hashes[_get_kinds(trie, links), links.gaps].T


def classify_links(features: DocFeatures, links: Links) -> FloatArray:
    """Return (links, LINK_CLASSES): the probability of each way in which the tokens may stand."""
    tagger, trie = features.lexicon.tagger, features.lexicon.lexemes.multiwords
    assert tagger and trie
    slots, conjuncts = (
        LINK_SLOTS.find_tokens(links.starts, links.linker_ends),
        get_link_conjuncts(trie, links),
    )
    odds = compute_class_odds(tagger.linker, LINK_SLOTS, features.columns, slots, conjuncts)
    return odds / odds.sum(axis=1, keepdims=True)


def mark_hyphenated(doc: Doc, links: Links) -> BoolArray:
    """Return whether hyphens join all of each link's tokens."""
    counts = compute_offsets(doc.shapes & BEFORE_HYPHEN > 0)
    return counts.take(links.ends - 1) - counts.take(links.starts) == links.ends - links.starts - 1


def compute_link_probabilities(features: DocFeatures, links: Links) -> FloatArray:
    """Return the probability that each link is its multiword."""
    trie, classes = features.lexicon.lexemes.multiwords, classify_links(features, links)
    assert trie
    # A verb and a distant word are one only if that is a particle. The other pairs are often
    # literal, as in "carry it back", and there the verb alone has the right sense.
    is_split_pair = (links.gaps > 0) & (links.ends - links.seconds == 1)
    rates = trie.join_rates.take(links.nodes) * ~is_split_pair
    probabilities = classes[:, PARTICLE] + classes[:, PHRASE] * rates
    likely = (probabilities > MIN_LINK_PROBABILITY).nonzero()[0]
    probabilities[likely] *= 1 - compute_literal_probabilities(features, links.take(likely))
    probabilities[mark_hyphenated(features.doc, links) & (links.gaps == 0)] = 1
    return probabilities


def compute_literal_probabilities(features: DocFeatures, links: Links) -> FloatArray:
    """Return the probability that each link is an idiom's words, meant literally.

    "She ate a piece of cake" is nearer in topic to "cake" than to the idiom's definition.
    """
    doc, embeddings = features.doc, features.lexicon.installed_embeddings
    idioms, space, trie = (
        embeddings.idioms,
        embeddings.word_vectors,
        features.lexicon.lexemes.multiwords,
    )
    probabilities = np.zeros(len(links.starts))
    if not (idioms and space and trie and len(probabilities)):
        return probabilities
    readings = trie.readings.take(links.nodes)
    idiom_rows = idioms.words[:-1].searchsorted(readings.words)
    is_idiom = idioms.words.take(idiom_rows) == readings.words
    for row in np.logical_and.reduceat(is_idiom, readings.offsets[:-1]).nonzero()[0].tolist():
        start, second, end, _ = (column.item(row) for column in links)
        sentence = doc.find_sentences(links.starts[row])
        first, last = doc.sentence_starts[sentence : sentence + 2].tolist()
        tokens = np.arange(
            max(first, start - _IDIOM_WINDOW), min(last - PADDING, end + _IDIOM_WINDOW)
        )
        is_own = (doc.forms.take(tokens)[:, None] == doc.forms[[start, *range(second, end)]]).any(
            axis=1
        )
        tokens = tokens[(doc.flags.take(tokens) & (IS_CONTENT | IS_NUMBER) == IS_CONTENT) & ~is_own]
        topic = space.topics.take(space.find_rows(doc.lemmas.take(tokens)), axis=0).sum(axis=0)
        directions = idioms.directions[
            idiom_rows[readings.offsets[row] : readings.offsets[row + 1]]
        ]
        projection = (directions @ topic).min() / (np.linalg.norm(topic) or 1)
        probabilities[row] = 1 / (1 + np.exp((idioms.threshold - projection) / idioms.spread))
    return probabilities


def select_links(
    links: Links, probabilities: FloatArray, is_eligible: BoolArray, token_count: int
) -> tuple[IntArray, FloatArray]:
    """Return the links that are joined, and for each token the probability of a rejected one.

    Of eligible links that overlap, the earlier wins, then the longer, then the likelier.
    """
    order = np.lexsort((-probabilities, links.seconds - links.ends, links.starts))
    links, probabilities, is_joined = (
        links.take(order),
        probabilities.take(order),
        is_eligible.take(order),
    )
    tokens, owners = links.list_tokens()
    claims = is_joined.take(owners)
    is_contested = np.bincount(tokens[claims], minlength=token_count).take(tokens) > 1
    taken = set[int]()
    for row in dict.fromkeys(owners[is_contested & claims].tolist()):
        own = [links.starts.item(row), *range(links.seconds.item(row), links.ends.item(row))]
        is_joined[row] = taken.isdisjoint(own)
        taken.update(own if is_joined[row] else ())

    winners, claims = np.full(token_count, len(order)), is_joined.take(owners)
    winners[tokens[claims]] = owners[claims]
    is_overruled = np.bincount(owners, winners.take(tokens) < owners, len(order)) > 0
    is_rejected = ((probabilities <= MIN_LINK_PROBABILITY) & ~is_overruled).take(owners)
    doubts = np.zeros(token_count)
    np.maximum.at(doubts, tokens[is_rejected], probabilities.take(owners[is_rejected]))
    return order[is_joined], doubts


def _get_kinds(trie: MultiwordTrie, links: Links) -> IntArray:
    return np.where(links.gaps, trie.split_kinds.take(links.nodes), trie.kinds.take(links.nodes))
