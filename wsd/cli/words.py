"""The commands about single words."""

from argparse import Namespace
from typing import Any

from wsd.cli.output import get_terminal_width, print_json, print_output
from wsd.display.tables import (
    get_definition,
    make_explanation_table,
    make_ranking_table,
    make_senses_table,
)
from wsd.lexicon import nltk_data
from wsd.lexicon.sense import Sense
from wsd.model.model import load


def run_disambiguate(options: Namespace) -> None:
    """Print a word's senses with their posteriors."""
    if options.definitions:
        nltk_data.locate_corpus("wordnet")
    prediction = load(options.model).disambiguate(
        options.sentence,
        options.word,
        pos=options.pos,
        occurrence=options.occurrence,
        among=options.among,
    )
    explanation = (
        prediction.explain(options.against) if options.explain or options.against else None
    )
    if options.json:
        ranking = [
            _serialize_sense(sense, options) | {"probability": p} for sense, p in prediction.ranking
        ]
        result = prediction.to_dict() | {"posteriors": prediction.posteriors, "ranking": ranking}
        if explanation:
            result["runner_up"] = explanation.runner_up and explanation.runner_up.id
            result["explanation"] = [row._asdict() for row in explanation]
        print_json(result)
    else:
        tables = [make_ranking_table(prediction)]
        if explanation:
            tables.append(
                make_explanation_table(explanation, explanation.winner, explanation.runner_up)
            )
        print_output("\n\n".join(table.format_text(get_terminal_width()) for table in tables))


def run_senses(options: Namespace) -> None:
    """Print a word's senses."""
    if options.definitions:
        nltk_data.locate_corpus("wordnet")
    model = load(options.model)
    senses = model.senses(options.word, options.pos)
    features: list[list[str]] = []
    if options.features is not None:
        top_features = model.top_features(options.word, options.pos, n=options.features)
        features = [[word for word, _ in top_features[sense.id]] for sense in senses]
    if options.json:
        records = [_serialize_sense(sense, options) for sense in senses]
        for record, words in zip(records, features, strict=False):
            record["features"] = words
        print_json(records)
    else:
        extra_columns = {"features": list(map(", ".join, features))} if features else {}
        table = make_senses_table(options.word, senses, extra_columns)
        print_output(table.format_text(get_terminal_width()))


def _serialize_sense(sense: Sense, options: Namespace) -> dict[str, Any]:
    return sense.fields._asdict() | (
        {"definition": get_definition(sense)} if options.definitions else {}
    )


def run_download(options: Namespace) -> None:
    """Install NLTK's WordNet and SemCor, unless they are there."""
    for package in [options.package] if options.package else ["wordnet", "semcor"]:
        print_output(f"{package}: {nltk_data.download_corpus(package)}")
