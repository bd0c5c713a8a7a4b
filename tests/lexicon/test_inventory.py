"""WordNet's inventory, and senses as NLTK's synsets."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest

import wsd
from wsd.lexicon.lexicon import load_lexicon
from wsd.lexicon.nltk_data import locate_corpus


def test_bass_has_eight_noun_senses_and_an_adjective():
    senses = wsd.senses("bass")
    assert [(s.pos, s.number) for s in senses] == [*(("n", n) for n in range(1, 9)), ("a", 1)]
    assert wsd.senses("bass", pos="ADJ") == senses[8:]
    sense = wsd.sense("bass%1:13:02::")
    assert (sense.name, sense.number, sense.supersense) == ("sea_bass.n.01", 4, "noun.food")
    assert sense.summary == "sea bass, a kind of saltwater fish"
    with pytest.raises(wsd.UnknownWordError):
        wsd.sense("bass%1:99:99::")


def test_the_inventory_is_wordnets_index(nltk_data):
    inventory = load_lexicon().inventory
    index = (locate_corpus("wordnet") / "index.sense").read_text().splitlines()
    assert len(index) == len(inventory.synsets) == 206_941
    for key, _, number, count in map(str.split, index[::23]):
        sense = wsd.sense(key)
        assert (sense.id, sense.number) == (key, int(number))
        assert inventory.tag_counts[inventory.senses_by_key[key]] == int(count)


def test_offsets_and_interlingual_indices_are_the_published_ones(data, nltk_data, six_lines):
    with gzip.open(data / "ili-map-pwn30.tab.gz", "rt") as file:
        published = dict(map(str.split, file))
    for line in (locate_corpus("wordnet") / "index.sense").read_text().splitlines()[::23]:
        key, offset, *_ = line.split()
        sense = wsd.sense(key)
        assert sense.offset == int(offset)
        assert published[sense.ili] == f"{offset}-{sense.name.split('.')[-2]}"
    label = wsd.train(six_lines).sense("fish")
    assert label.ili is label.offset is None


def test_definitions_and_synsets_are_safe_under_threads(nltk_data):
    senses = [
        sense for word in ("bass", "run", "good", "km/h", "earth") for sense in wsd.senses(word)
    ]
    with ThreadPoolExecutor(8) as pool:
        definitions = list(pool.map(lambda sense: sense.definition, senses))
    assert definitions == [sense.definition for sense in senses]
    assert definitions[3] == "the lean flesh of a saltwater fish of the family Serranidae"
    assert all(s.synset().name() == s.name for s in senses if s.pos != "a")


def test_a_synset_works_with_nltks_own(nltk_data):
    from nltk.corpus import wordnet

    synset, trout = wsd.sense("bass%1:05:00::").synset(), wordnet.synset("trout.n.02")
    assert synset.wup_similarity(trout) == wordnet.synset("bass.n.08").wup_similarity(trout) > 0.5


def test_a_users_label_has_no_definition(six_lines):
    with pytest.raises(wsd.UsageError, match="label from your corpus"):
        wsd.train(six_lines).sense("fish").synset()
