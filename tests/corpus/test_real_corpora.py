from collections import Counter

from wsd.corpus import read_corpus


def test_the_all_words_benchmark(data):
    examples = list(read_corpus(data / "all-words/ALL.data.xml"))
    assert len(examples) == 7253
    assert len({example.document for example in examples}) == 26
    assert examples[2].senses == (
        "peculiar%5:00:00:specific:00",
        "peculiar%5:00:00:characteristic:00",
    )


def test_coarsewsd(data):
    examples = list(read_corpus(data / "coarsewsd/bass/test.data.txt"))
    assert len(examples) == 1391
    assert {example.sentence[example.span[0]] for example in examples} == {"bass"}


def test_nltk_senseval_zip(data):
    corpus = read_corpus(data / "nltk_data/corpora/senseval.zip")
    assert Counter(example.lemma for example in corpus) == {
        "hard": 4333,
        "interest": 2368,
        "line": 4146,
        "serve": 4378,
    }


def test_nltk_semcor(nltk_data):
    corpus = read_corpus("semcor")
    first = next(iter(corpus))
    assert (first.word, first.senses, first.document) == ("said", ("say%2:32:00::",), "br-a01")
    assert sum(1 for _ in corpus.iter_unchecked()) == 217_295


def test_senseval_2(data):
    corpus = read_corpus(data / "senseval2/lexical-sample.zip", errors="skip")
    examples = list(corpus)
    # Of 4,328 instances, 63 are answered only P or U, and 51 have a key that WordNet has dropped.
    assert (len(examples), len(corpus.skipped)) == (4328 - 63 - 51, 51)
    assert all("is not in WordNet 3.0" in str(error) for error in corpus.skipped)
    assert examples[0].sentence.endswith("Pop Art is an example.")
