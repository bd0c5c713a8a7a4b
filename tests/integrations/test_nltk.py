"""The replacement for NLTK's `lesk`, and NLTK's corpora."""

import inspect
from types import SimpleNamespace

import pytest

import wsd

MONEY = ["I", "deposited", "money", "in", "the", "bank"]


@pytest.fixture
def wordnet(nltk_data):
    from nltk.corpus import wordnet

    return wordnet


def test_lesk_is_a_drop_in(nltk_data):
    import nltk.wsd
    from nltk.corpus import wordnet

    from wsd.integrations.nltk import lesk

    def get_defaults(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    assert get_defaults(lesk) == get_defaults(nltk.wsd.lesk)
    tokens = ["I", "deposited", "money", "in", "the", "bank"]
    assert lesk(tokens, "bank", "n") == lesk(tokens[:-1], "bank") == wordnet.synset("bank.n.02")
    assert lesk(tokens, "bank", synsets=wordnet.synsets("bank")[:1]) == wordnet.synset("bank.n.01")
    assert (
        lesk(tokens, "florp")
        is lesk(tokens, "bank", "r")
        is lesk(tokens, "bank", synsets=[])
        is None
    )


def test_nltks_senseval_instances_train_directly(data):
    from nltk.corpus import senseval

    instances = senseval.instances("interest.pos")
    model = wsd.train(instances)
    assert model.disambiguate("The loan's interest rate rose.", "interest").sense.id == "interest_6"


@pytest.mark.parametrize("pos", [None, "", "n", "v", "a", "s", "r", "DT", "NN"])
@pytest.mark.parametrize("word", ["bass", "good", "Dogs", "saw", "the", "hot_dog", "", "!"])
def test_lesk_has_the_candidates_that_nltks_has(wordnet, word, pos):
    import nltk.wsd

    from wsd.integrations.nltk import lesk

    actual, expected = lesk(MONEY, word, pos), nltk.wsd.lesk(MONEY, word, pos)
    assert (actual is None) == (expected is None)
    assert actual is None or any(actual is s for s in wordnet.synsets(word))
    assert not (actual and pos) or actual.pos() == pos


def test_lesk_returns_one_of_the_callers_own_synsets(wordnet):
    from wsd.integrations.nltk import lesk

    others = [wordnet.synset("bass.n.01"), wordnet.synset("mint.n.06")]  # where money is coined
    assert lesk(MONEY, "bank", synsets=iter(others)) is others[1]
    # Another version of WordNet has the same keys under other names and offsets.
    other_version = [SimpleNamespace(lemmas=s.lemmas) for s in wordnet.synsets("bank")]
    assert lesk(MONEY, "bank", synsets=other_version) is other_version[1]
