"""The labels that are derived from a parse. The parses are model-written."""

import json

import pytest

from wsd.build.finding.dataset import ACCURATE_PARSER, tokenize_sentences
from wsd.build.finding.parser_examples import ParseLabeller
from wsd.build.finding.parsing import ParsedToken, parse_sentences
from wsd.lexicon.lexicon import load_lexicon
from wsd.lexicon.tagger import APART, PARTICLE, PHRASE


def make_example(parse):
    """Each token is written as its text, tag, relation, head and any entity, between slashes."""
    rows, lexicon = [[*token.split("/"), ""] for token in parse.split()], load_lexicon()
    tokens = [ParsedToken(*row[:3], index, int(row[3]), row[4]) for index, row in enumerate(rows)]
    _, _, [sentence] = tokenize_sentences([" ".join(token.text for token in tokens)], lexicon)
    return ParseLabeller(lexicon.english).make_example(tokens, ACCURATE_PARSER, sentence)


def test_a_name_keeps_only_a_sense_of_its_entity_type():
    example = make_example(
        "Governor/NNP/compound/1 Brown/NNP/nsubj/3/PERSON has/VBZ/aux/3 left/VBN/ROOT/3 "
        "Amazon/NNP/dobj/3/ORG for/IN/prep/3 Turkey/NNP/pobj/5/GPE"
    )
    assert [classes for _, classes in example.words] == ["x", "x", "x", "v", "x", "n"]


@pytest.mark.parametrize(
    ("parse", "expected"),
    [
        ("turn/VB/ROOT/0 it/PRP/dobj/0 off/RP/prt/0", PARTICLE),
        ("turn/VB/ROOT/0 it/PRP/dobj/0 off/IN/prep/0 Broadway/NNP/pobj/2", APART),
        ("give/VB/ROOT/0 it/PRP/dobj/0 back/RB/advmod/0", PHRASE),
        ("a/DT/det/1 little/JJ/npadvmod/2 tired/JJ/ROOT/2", PHRASE),
        ("a/DT/det/2 little/JJ/amod/2 cat/NN/ROOT/2", APART),
        ("have/VB/ROOT/0 no/DT/det/2 doubt/NN/dobj/0", APART),
    ],
)
def test_a_link_is_joined_only_where_it_is_one_phrase(parse, expected):
    assert make_example(parse).links[0][1] == (expected,)


def test_a_cached_parse_is_aligned_with_our_tokens_without_loading_the_pipeline(tmp_path):
    tokens = [[0, 7, "VB", "ROOT", 0, ""], [8, 10, "PRP", "dobj", 0, ""]]
    (tmp_path / "absent.jsonl").write_text(json.dumps(["re-sign it", 0.1, tokens]) + "\n")
    [parse] = parse_sentences(["re-sign it"] * 2, "absent", tmp_path)
    aligned = [(token.text, token.tag, token.id) for token in parse.align_tokens()]
    assert aligned == [("re", "VB", 0), ("sign", "VB", 0), ("it", "PRP", 1)]
