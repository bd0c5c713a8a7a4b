"""Measure the default model: the figures of the model card.

Usage: python benchmarks/accuracy.py
"""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace

import common
from common import print_header, print_row

import wsd
from wsd.build.senses.corpora import Document, read_gloss_corpus, read_masc
from wsd.lexicon.lexicon import load_lexicon
from wsd.lexicon.sense import POS_NAMES, find_pos
from wsd.training.evaluation import _annotate_examples

HOMONYMS = ("bank", "chair", "club", "digit", "java", "pitcher", "spring")
RARE_SENSES = "Rare senses: held-out examples and glosses"
ABLATIONS = {
    "Nothing": (),
    "The prior": ("prior",),
    "Modern usage": ("modern usage",),
    "The sense vectors": ("embedding topic", "embedding local", "embedding bias"),
    "Capital letters": ("capitals",),
}


def read_homonyms(split: str) -> list[wsd.Example]:
    """Return the first 30 CoarseWSD lines of each class, labelled with the class's synset."""
    with (common.DATA / "coarsewsd" / "wn_mappings.tsv").open() as file:
        keys = {line["sense"]: line["sensekey"] for line in csv.DictReader(file, delimiter="\t")}
    words = common.read_coarsewsd(split)
    examples = [e for word in HOMONYMS for e in common.take_first_per_sense(words[word], 30)]
    return [replace(e, senses=wsd.sense(keys[e.senses[0]]).name, pos="n") for e in examples]


def convert_held_out(
    documents: Iterable[tuple[str, bool, Document]],
) -> Iterator[tuple[str, wsd.Example]]:
    """Yield the source and the example of each held-out label whose word is ambiguous."""
    inventory = load_lexicon().inventory
    for source, is_held_out, document in documents:
        texts = [sentence.text for sentence in document]
        for index, (text, labels) in enumerate(document if is_held_out else ()):
            for span, senses in labels:
                word = inventory.get_word(senses[0])
                if len(inventory.get_senses(word)) > 1:
                    example = wsd.Example(
                        text,
                        text[slice(*span)],
                        [inventory.keys[s] for s in senses if inventory.get_word(s) == word],
                        span=span,
                        lemma=inventory.get_lemma(word),
                        pos=inventory.get_pos(word),
                        before=tuple(texts[max(0, index - 2) : index]),
                        after=tuple(texts[index + 1 : index + 3]),
                    )
                    yield source, example


def read_held_out_sets() -> dict[str, list[wsd.Example]]:
    """Return the labels that the build holds out. A rare sense has no tag count in WordNet."""
    inventory = load_lexicon().inventory
    masc = convert_held_out(read_masc(common.DATA / "masc-senses", inventory))
    rare = [
        (source, example)
        for source, example in convert_held_out(
            read_gloss_corpus(common.DATA / "gloss-corpus", inventory)
        )
        if not any(inventory.tag_counts[inventory.senses_by_key[key]] for key in example.senses)
    ]
    return {
        "Held-out MASC": [example for _, example in masc],
        RARE_SENSES: [example for _, example in rare],
        "The same, examples only": [example for source, example in rare if source == "examples"],
    }


def read_test_sets() -> dict[str, list[wsd.Example]]:
    """Return the rows of the first table."""
    examples = list(wsd.read_corpus(common.ALL))
    sets = {"ALL": examples}
    for example in examples:
        sets.setdefault(f"ALL: {str(example.id).split('.')[0]}", []).append(example)
    for pos, name in POS_NAMES.items():
        sets[f"ALL: {name}s"] = [e for e in examples if find_pos(str(e.pos)) == pos]
    sets["ALL, each sentence alone"] = [replace(e, before=(), after=()) for e in examples]
    sets |= read_held_out_sets()
    sets |= {f"Homonyms, {split}": read_homonyms(split) for split in ("train", "test")}
    for name in ("everyday", "everyday-test"):
        sets[name] = list(wsd.read_corpus(common.ROOT / "benchmarks" / f"{name}.csv"))
        sets[f"{name}, no POS"] = [replace(example, pos=None) for example in sets[name]]
    return sets


def format_percent(value: float | None) -> str:
    """Return a fraction as a percentage."""
    return f"{100 * (value or 0):.1f}"


def remove_terms(model: wsd.Model, terms: Iterable[str]) -> wsd.Model:
    """Return `model` with the weights of `terms` set to zero, and the others unchanged."""
    weights = model.classifier.weights | {term: [0.0, 0.0] for term in terms}
    return wsd.Model(model.dictionary, replace(model.classifier, weights=weights), model.training)


def print_scores(model: wsd.Model, sets: dict[str, list[wsd.Example]]) -> None:
    """Print each set's F1, beside the baselines'."""
    add_one = wsd.train("semcor", method="add-one")
    columns = ("Examples", "First sense", "Add-one", "Default", "95% interval", "Calibration error")
    print_header("Test set", *columns)
    for name, examples in sets.items():
        report = wsd.evaluate(model, examples)
        scores = map(
            format_percent, (report.first_sense, wsd.evaluate(add_one, examples).f1, report.f1)
        )
        interval = " to ".join(map(format_percent, report.interval))
        print_row(name, f"{len(examples):,}", *scores, interval, f"{report.calibration_error:.3f}")


def print_ablations(model: wsd.Model, sets: dict[str, list[wsd.Example]]) -> None:
    """Print F1 without each source of evidence."""
    names = ("ALL", "Homonyms, test", "everyday-test")
    print_header("Left out", *names)
    for source, terms in ABLATIONS.items():
        ablated = remove_terms(model, terms)
        print_row(source, *(format_percent(wsd.evaluate(ablated, sets[name]).f1) for name in names))


def print_plain_text_scores(model: wsd.Model, examples: list[wsd.Example]) -> None:
    """Print the scores with no lemma, part of speech or span given."""
    answers = [
        (p.probability * p.confidence, is_same_span and p.sense.id in e.senses)
        for e, p, is_same_span in _annotate_examples(model, examples)
        if p
    ]
    print_header("`min_probability`", "Precision", "Coverage")
    for threshold in (0, 0.5, 0.7, 0.9):
        kept = [is_correct for probability, is_correct in answers if probability >= threshold]
        print_row(
            threshold, *map(format_percent, (sum(kept) / len(kept), len(kept) / len(examples)))
        )
    report = wsd.evaluate(model, examples, plain_text=True)
    print(f"\nF1 on ALL from plain text: {format_percent(report.f1)}")

    single = [e for e in examples if " " not in e.word and "_" not in str(e.lemma)]
    untagged = [replace(example, pos=None, lemma=None) for example in single]
    pairs = zip(single, model.disambiguate_many(untagged, errors="none"), strict=True)
    accuracy = sum(bool(p) and p.pos == find_pos(str(e.pos)) for e, p in pairs) / len(single)
    print(f"Part of speech of ALL's {len(single):,} one-word targets: {format_percent(accuracy)}")


def main() -> None:
    """Print the tables."""
    model, sets = wsd.load(), read_test_sets()
    print_scores(model, sets)
    print_ablations(model, sets)
    print_plain_text_scores(model, sets["ALL"])


if __name__ == "__main__":
    main()
