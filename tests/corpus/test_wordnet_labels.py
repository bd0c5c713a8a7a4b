import pytest

from wsd.corpus import read_corpus
from wsd.errors import CorpusError

MISTYPED = [
    *["bass%1:05:00:", "bass%1:05:00", "bass%1:5:0::", "bass%1:05:00:::", "bass%%1:05:00::"],
    *["bass%6:05:00::", "bass%1.05.00", "bass1:05:00::", "bass%1:05:00::;fish", "%1:05:00::"],
    *["bass.n.99", "bass.n.8", "Bass.N.8", "bass.n.008", "bass.n08", "bass.noun.08"],
    *["sea_bass.n.1", "bass.n.08.bass", "Synset('bass.n.08')"],
]


@pytest.mark.parametrize("label", MISTYPED)
def test_a_mistyped_wordnet_label_is_no_label_of_ones_own(label):
    with pytest.raises(CorpusError, match=r"item 0: the label .* is not in WordNet 3\.0: `wsd"):
        list(read_corpus([("A bass.", "bass", label)]))


@pytest.mark.parametrize(
    "label",
    ["50%", "5% of 10", "bank.1", "bass%1", "bass.n", "bass.n.fish", "1.a.2", "U.S.1", "10:30:00"],
)
def test_other_labels_are_kept(label):
    assert [example.senses for example in read_corpus([("A bass.", "bass", label)])] == [(label,)]
