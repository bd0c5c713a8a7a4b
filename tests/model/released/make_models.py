"""Save every kind of model with a released commit, and record what each one answers there.

Usage: PYTHONPATH=CHECKOUT python make_models.py FORMAT OUTPUT_DIRECTORY [--small]

FORMAT is the one that the checkout saves: 1 at commit 861f440, and 2 at e4a72a6. With --small, only
the models without English data are made. Those of format 2 are committed beside this script.
"""

import csv
import json
import sys
from pathlib import Path
from typing import NamedTuple

import wsd

ROOT = Path(__file__).resolve().parents[3]
with (ROOT / "corpora" / "bass.csv").open(encoding="utf-8") as file:
    BASS = [(row["sentence"], row["word"], row["sense"]) for row in csv.DictReader(file)]
KEYS = {"fish": "bass%1:05:00::", "music": "bass%1:06:02::"}
KEYED = [(sentence, word, KEYS[sense]) for sentence, word, sense in BASS[::3]]
TAGGED = [
    {"sentence": f"An old saw {verb} well.", "word": "saw", "sense": verb, "pos": "n"}
    for verb in ("cuts", "says")
]
# Two labelled words in a sentence make a corpus running text, and not a lexical sample.
RUNNING_TEXT = [
    ("The crane ate a bass.", "crane", "crane%1:05:00::"),
    ("The crane ate a bass.", "bass", KEYS["fish"]),
]
SPANISH = [
    ("Fui al banco a sacar dinero.", "banco", "dinero"),
    ("El banco me dio un préstamo.", "banco", "dinero"),
    ("Me senté en un banco del parque.", "banco", "asiento"),
]
GLOSSARY = {
    "bass": {"fish": "a freshwater fish caught by anglers", "music": "a low musical instrument"},
    "RA": ["right atrium", "rheumatoid arthritis"],
}
SPANISH_GLOSSARY = {"banco": {"dinero": "entidad que da un préstamo", "asiento": "del parque"}}
TEXT = [sentence for sentence, _, _ in BASS[::4]]
SPANISH_TEXT = ["Hay un banco de madera en el parque.", "El banco guarda dinero de madera."]

# Each query is a sentence, a word and its part of speech, if that is given.
BASS_QUERIES = [
    ("Anglers were frying two huge basses by the lakes.", "bass", "n"),
    ("The Bass didn't play louder, Dr. Lee's café said in 1,000 songs", "bass", "n"),
    ("zqx bass", "bass", "n"),
]
# Format 1's textbook window was the whole text, and is now the word's own sentence.
PARAGRAPH = [("We rowed out. It was calm. I liked that bass. The geese ate it.", "bass", "n")]
WORDNET_QUERIES = [
    ("He saw the crane lift it.", "saw", "v"),
    ("The old saw was blunt.", "saw", "n"),
    ("We were in Java. The cranes waded in the marshes.", "crane", "n"),
    ("They drank java on Java.", "Java", "n"),
]
ACRONYM_QUERIES = [
    ("Her RA flared, with swollen joints.", "RA", None),
    ("The right atrium (RA) was inflamed.", "RA", None),
]
SPANISH_QUERIES = [("Pedí un préstamo al banco del parque.", "banco", None)]
ALL_QUERIES = BASS_QUERIES + PARAGRAPH + WORDNET_QUERIES


class Case(NamedTuple):
    """The arguments of `train`, the queries, and rows to add with the saved model as `base=`."""

    rows: list | None
    queries: list
    added_rows: list
    options: dict


def make_case(rows, queries, added_rows=(), **options):
    return Case(rows, queries, added_rows, options)


FORMAT_1_CASES = {
    "custom-labels": make_case(BASS[::2], BASS_QUERIES + PARAGRAPH, BASS[1::4]),
    "add-one": make_case(BASS[::2], BASS_QUERIES, BASS[1::4], method="add-one"),
    "bernoulli": make_case(
        BASS[::2], BASS_QUERIES, BASS[1::4], method="bernoulli", delta=0.5, prior_delta=1
    ),
    "window": make_case(
        BASS, BASS_QUERIES + PARAGRAPH, BASS[:9], method="add-one", window=4, stop_words=False
    ),
    "vocabulary": make_case(
        BASS, BASS_QUERIES, BASS[:9], method="add-one", vocabulary=["lakes", "play", "zebra"]
    ),
    "max-features": make_case(BASS, BASS_QUERIES, method="add-one", vocabulary=50, lemmatize=False),
    **{
        f"no-language-{method}": make_case(
            SPANISH, SPANISH_QUERIES, SPANISH[:2], language=None, method=method
        )
        for method in ("informed", "add-one", "bernoulli")
    },
    "keys": make_case(KEYED, ALL_QUERIES),
    "keys-add-one": make_case(
        KEYED, BASS_QUERIES + WORDNET_QUERIES[:2], KEYED[:9], method="add-one"
    ),
    "default-base": make_case([*BASS[::2], *TAGGED], ALL_QUERIES, BASS[1::4], base="default"),
    "custom-base": make_case(SPANISH, BASS_QUERIES + SPANISH_QUERIES, base="custom-labels"),
}
FORMAT_2_CASES = FORMAT_1_CASES | {
    "keys": make_case(KEYED, ALL_QUERIES, KEYED[:9]),
    "default": make_case(None, ALL_QUERIES, BASS[1::4]),
    "extended-wordnet": make_case(
        [*RUNNING_TEXT, ("We store files in the cloud.", "cloud", "computing")],
        [*ALL_QUERIES, ("The servers are in the cloud.", "cloud", "n")],
        [("Back it up to the cloud.", "cloud", "computing")],
        base="default",
    ),
    "glossary": make_case(None, BASS_QUERIES + ACRONYM_QUERIES, BASS[1::8], glossary=GLOSSARY),
    "glossary-keys": make_case(None, BASS_QUERIES, KEYED[:9], glossary={"bass": [*KEYS.values()]}),
    "text": make_case(BASS[::20], BASS_QUERIES + PARAGRAPH, BASS[1::8], text=TEXT),
    "glossary-text": make_case(
        None, BASS_QUERIES + ACRONYM_QUERIES, BASS[1::8], glossary=GLOSSARY, text=TEXT
    ),
    "no-language-glossary-text": make_case(
        SPANISH,
        SPANISH_QUERIES,
        SPANISH[:2],
        glossary=SPANISH_GLOSSARY,
        text=SPANISH_TEXT,
        language=None,
    ),
}
CASES = {1: FORMAT_1_CASES, 2: FORMAT_2_CASES}


def train_case(case, directory):
    """Return a case's model. A base other than the default model is a file in `directory`."""
    options = dict(case.options)
    if base := options.get("base"):
        options["base"] = wsd.load(None if base == "default" else directory / f"{base}.wsd")
    return wsd.train(case.rows, **options) if case.rows or options else wsd.load()


def record_answers(model, queries):
    """Return all that the tests compare."""
    words = {f"{word} {pos}": (word, pos) for _, word, pos in queries}
    parameters = {name: model.parameters(*word) for name, word in words.items()}
    return {
        "description": model.description,
        "posteriors": [model.disambiguate(s, word, pos=pos).posteriors for s, word, pos in queries],
        "senses": {name: [s.id for s in model.senses(*word)] for name, word in words.items()},
        **{
            table: {name: getattr(parameters[name], table) for name in words}
            for table in ("examples", "priors", "counts", "likelihoods")
        },
    }


def save_models(cases, directory):
    answers = {}
    for name, case in cases.items():
        model = train_case(case, directory)
        model.save(directory / f"{name}.wsd")
        answers[name] = {"saved": record_answers(model, case.queries)}
        if case.added_rows:
            extended = wsd.train(case.added_rows, base=wsd.load(directory / f"{name}.wsd"))
            answers[name]["extended"] = record_answers(extended, case.queries)
    (directory / "answers.json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    prefix = "no-language" if "--small" in sys.argv else ""
    selected = {n: case for n, case in CASES[int(sys.argv[1])].items() if n.startswith(prefix)}
    save_models(selected, Path(sys.argv[2]))
