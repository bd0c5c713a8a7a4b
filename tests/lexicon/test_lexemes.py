"""Looking tokens up in the lexeme table."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd.lexicon.lexemes import IS_ACCENTED, IS_UNLISTED, SUFFIXES
from wsd.lexicon.lexicon import load_lexicon
from wsd.text.doc import make_doc
from wsd.text.tokenizer import hash_text, split_forms

STEMS = st.sampled_from(["", "bass", "The", "U.S.", "3.5", "café", "x" * 13, "\0", "—"])
TOKENS = st.tuples(
    STEMS, st.text("qZ7eé\u00ad", max_size=4), st.sampled_from(["", "ED", *SUFFIXES])
).map("".join)


@pytest.mark.parametrize("language", ["en", None])
@given(st.lists(TOKENS).map(" ".join))
def test_unlisted_forms_are_described_alike_in_bulk_and_one_at_a_time(language, text):
    table, docs = load_lexicon(language).lexemes, []
    for max_unbatched in (0, 10**6):
        with pytest.MonkeyPatch.context() as monkeypatch:
            monkeypatch.setattr("wsd.lexicon.lexemes._MAX_UNBATCHED_TOKENS", max_unbatched)
            docs.append(table.look_up(make_doc([text])))
    for name in ("lexemes", "forms", "lemmas", "flags"):
        np.testing.assert_array_equal(*(getattr(doc, name) for doc in docs), name)
    forms = docs[0].forms[docs[0].lexemes > 0]
    assert forms.tolist() == list(map(hash_text, split_forms(text)))


def test_a_token_has_the_lemma_of_its_form_in_any_case_or_without_its_accents():
    doc = load_lexicon().lexemes.look_up(make_doc(["GEESE crêpes internationalisations Florped"]))
    tokens = doc.lexemes.nonzero()[0]
    lemmas = ["goose", "crepe", "internationalisation", "florped"]
    assert doc.lemmas[tokens].tolist() == list(map(hash_text, lemmas))
    assert (doc.flags[tokens] & (IS_ACCENTED | IS_UNLISTED)).tolist() == [
        0,
        IS_ACCENTED,
        0,
        IS_UNLISTED,
    ]
