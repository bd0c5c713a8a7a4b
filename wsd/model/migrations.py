"""One-way migrations of model files: from format 1 to format 2, and from format 2 to format 3.

Each step maps a tree to a tree, and must not follow later changes to the library's own names and
constants. Release 0.1.0 kept its constants in its code, and `format1.json` has them as they were.
The morphology and the tagger in older files are dropped, since the installed release finds words.
"""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from wsd.lexicon.vectors import index_lemmas
from wsd.storage import Tensors, Tree, decode_lines, verify_tree

_TERM_NAMES = {
    "expected topic": "embedding topic",
    "expected neighbours": "embedding local",
    "expected offset": "embedding bias",
    "centroid neighbours": "centroid local",
    "centroid topic length": "centroid topic norm",
    "centroid neighbours length": "centroid local norm",
    "definition neighbours": "definition local",
}
# Format 2's name of each scorer, format 3's, and the fields that were renamed.
_SCORERS = {
    "prior": ("prior", {"unused": "unused_pseudocount", "newcomer": "custom_share"}),
    "expected": ("embeddings", {"newcomers": "custom_senses", "offsets": "biases"}),
    "counted": ("feature counts", {"doubt": "discount_pseudocount"}),
    "centroids": (
        "centroids",
        {"steps": "scales", "summed": "summed_senses", "hints": "regularizer"},
    ),
    "tagged": ("part of speech", {"smoothing": "pseudocount"}),
    "definitions": ("definitions", {}),
    "spelled out": ("acronyms", {"stem": "stem_length", "alike": "min_overlap"}),
}
_REGULARIZER_FIELDS = {
    "stretch": "wordnet_weight",
    "stretch_lasts": "wordnet_half_life",
    "lean": "label_weight",
    "lean_lasts": "label_half_life",
}
_COUNTS_FIELDS = {"edges": "sense_offsets", "starts": "offsets"}
_PSEUDO_LABEL_SUFFIX = " in text"


def migrate_file(manifest: Tree, tensors: Tensors) -> Tree:
    """Return the format 3 tree of an older file, or raise `ValueError` if it is damaged."""
    is_format_1 = manifest["format"] == 1
    return _migrate_format_2(
        _migrate_format_1(manifest, tensors) if is_format_1 else verify_tree(manifest, tensors)
    )


def migrate_embeddings(lexicon: Tree) -> Tree:
    """Return format 3's embeddings, given format 2's lexicon."""
    words, senses = lexicon["word_vectors"], lexicon["sense_vectors"]
    if words:
        words = _rename(
            words,
            {"placement": "projection", "steps": "projection_scales", "centre": "mean_context"},
        )
        words["lemma_hashes"], words["lemma_rows"] = index_lemmas(words["lemmas"])
    if senses:
        senses = _rename(senses, {"offsets": "biases", "capitalised": "is_capitalized"})
        senses["weights"] = _rename(senses["weights"], _TERM_NAMES)
        if senses["usage"] is None:
            senses["usage"] = np.zeros(len(senses["rows"]), np.float16)
    edition = lexicon["edition"] if words else 0
    return {"word_vectors": words, "sense_vectors": senses, "idioms": None, "edition": edition}


def _rename(tree: Tree, names: dict[str, str]) -> Tree:
    return {names.get(name, name): value for name, value in tree.items()}


def _rename_pseudo_label(name: str, names: dict[str, str]) -> str:
    stem = name.removesuffix(_PSEUDO_LABEL_SUFFIX)
    return "pseudo-label " * (stem != name) + names.get(stem, stem)


def _migrate_format_2(old: Tree) -> Tree:
    method, names = old["method"], {"parts": "classes", "joins": "extends_wordnet"}
    if method["name"] == "informed":
        classifier = _migrate_informed(method)
    else:
        classifier = _rename(method, {"listed": "vocabulary", "most_frequent": "max_features"})
        classifier["counts"] = _rename(method["counts"], _COUNTS_FIELDS)
    return {
        "lexicon": {
            "language": "en" if old["lexicon"]["morphology"] else None,
            "embeddings": migrate_embeddings(old["lexicon"]),
        },
        "dictionary": {
            "has_wordnet": old["dictionary"]["has_wordnet"],
            "customs": [_rename(word, names) for word in old["dictionary"]["own_words"]],
        },
        "classifier": classifier,
        "training": old["training"],
    }


def _migrate_informed(method: Tree) -> Tree:
    """The sources "usage" and "capitals" had no fields, and their terms are now the embeddings'."""
    scorers, scorer_names = {}, {old: new for old, (new, _) in _SCORERS.items()}
    for name, source in method["sources"].items():
        if renamed := _SCORERS.get(name.removesuffix(_PSEUDO_LABEL_SUFFIX)):
            scorer = scorers[_rename_pseudo_label(name, scorer_names)] = _rename(source, renamed[1])
            for key, fields in (
                ("counts", _COUNTS_FIELDS),
                ("words", _COUNTS_FIELDS),
                ("regularizer", _REGULARIZER_FIELDS),
            ):
                if isinstance(scorer.get(key), dict):
                    scorer[key] = _rename(scorer[key], fields)
    by_term = method["weights"]["by_term"]
    weights = {_rename_pseudo_label(term, _TERM_NAMES): values for term, values in by_term.items()}
    if "embeddings" in scorers:
        weights.setdefault("modern usage", [0.0] * len(weights["prior"]))
    return {
        "name": "informed",
        "scorers": scorers,
        "weights": weights,
        "weight_sets": method["weights"]["of_senses"],
        "word_evidence": [0.0, 0.0],
    }


def _migrate_format_1(manifest: Tree, tensors: Tensors) -> Tree:
    constants = json.loads(Path(__file__).with_name("format1.json").read_text(encoding="utf-8"))
    _verify_format_1(manifest, tensors, constants["tensors"])
    old = _unpack_node(manifest["tree"], tensors)
    labels, is_textbook = old["labels"], "bayes" in old["learned"]
    own_words = [_migrate_own_word(phrase, labels) for phrase in labels["own"]]
    return {
        "method": _migrate_textbook(old) if is_textbook else _migrate_sources(old, constants),
        "lexicon": _migrate_lexicon(old["lexicon"], constants),
        "dictionary": {"has_wordnet": labels["wordnet"], "own_words": own_words},
        "training": old["training"] | {"uses": 0},
    }


def _verify_format_1(manifest: Tree, tensors: Tensors, dtypes: dict[str, str]) -> None:
    """Check the checksum, and the tensors' dtypes, which it did not cover."""
    checksum = zlib.crc32(json.dumps(manifest["tree"]).encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(tensor.reshape(-1).view(np.uint8).data, checksum)
        expected = dtypes.get("/".join(name.split("/")[-2:]), "unsigned")
        if ("unsigned" if tensor.dtype.kind == "u" else str(tensor.dtype)) not in expected.split():
            raise ValueError(f"{name} has the wrong dtype")
    if checksum != manifest["checksum"]:
        raise ValueError("wrong checksum")


def _unpack_node(node: Tree, tensors: Tensors) -> Any:
    """Return a node of format 1's tree, with dictionaries in place of its records."""
    if "record" in node:
        return {name: _unpack_node(child, tensors) for name, child in node["fields"].items()}
    if "lines" in node:
        return decode_lines(tensors[node["lines"]])
    if "steps" in node:
        return tensors[node["steps"]].cumsum(dtype=np.int32)
    return tensors[node["array"]] if "array" in node else node["value"]


def _migrate_lexicon(old: Tree, constants: Tree) -> Tree:
    words, senses = old["word_vectors"], old["sense_vectors"]
    if words:
        steps = np.abs(words["placement"]).max(axis=0) / 255
        placement = np.rint(words["placement"] / steps).astype(np.int16)
        # There were no matrices for the third token on each side, or for the target.
        size = words["locals"].shape[1]
        placement = np.insert(
            placement, np.repeat([4 * size, 8 * size], [2 * size, size]), 0, axis=0
        )
        inflections = np.zeros(
            (2 * len(constants["endings"]) + 2, words["locals"].shape[1]), np.int8
        )
        words |= {
            "placement": placement,
            "steps": steps,
            "inflections": inflections,
            "edition": old["edition"],
        }
    if senses:
        weights = dict(zip(constants["terms"], old["weights"].T.tolist(), strict=True))
        senses |= {"usage": None, "weights": weights}
    return old


def _migrate_own_word(phrase: str, old: Tree) -> Tree:
    """A word was known only by its phrase, which it took whole unless its rows had tags."""
    labels = old["own"][phrase]
    parts = "".join(
        pos for pos in "nvar" if any(pos in tags or not tags for tags in labels.values())
    )
    forms = [form for form, word in old["forms"].items() if word == phrase]
    return {
        "spelling": phrase,
        "labels": labels,
        "parts": parts,
        "forms": forms + [phrase] * (parts == "nvar" or not old["wordnet"]),
        "joins": False,
        "is_english": True,
        "definitions": {},
    }


def _migrate_counts(old: Tree, edges: Any, examples: Any) -> Tree:
    return old | {"ranks": old["classes"], "edges": edges, "examples": examples}


def _migrate_textbook(old: Tree) -> Tree:
    bayes, vocabulary = old["learned"]["bayes"], old["learned"]["vocabulary"]
    return {
        "name": "bernoulli" if bayes["bernoulli"] else "add-one",
        "window": old["learned"]["window"] | {"neighbours": False},
        "listed": vocabulary if isinstance(vocabulary, list) else None,
        "most_frequent": vocabulary if isinstance(vocabulary, int) else None,
        "delta": bayes["delta"],
        "prior_delta": bayes["prior_delta"],
        "counts": _migrate_counts(bayes["counts"], bayes["edges"], bayes["documents"]),
        "names": sorted(old["terms"]),
    }


def _migrate_sources(old: Tree, constants: Tree) -> Tree:
    learned, lexicon, labels = old["learned"], old["lexicon"], old["labels"]
    edges = lexicon["morphology"]["inventory"]["word_senses"] if labels["wordnet"] else [0]
    own_edges = edges[-1] + np.cumsum([0, *map(len, labels["own"].values())], dtype=np.int32)
    edges = np.concatenate([edges, own_edges[1:]], dtype=np.int32)
    examples, own_weights = learned["examples"], learned["own_weights"]
    counts = _migrate_counts(learned["counts"], edges, examples)
    sources = {
        "prior": constants["prior"] | {"examples": examples},
        "counted": constants["counted"] | {"counts": counts, "names": sorted(old["terms"])},
    }
    general = np.zeros((2, len(constants["terms"])))
    if labels["wordnet"]:
        general, empty = lexicon["weights"], np.zeros(0, np.uint8)
        sources["capitals"] = {}
        sources["expected"] = dict.fromkeys(["newcomers", "sums", "vectors", "offsets"], empty)
    if lexicon["word_vectors"]:
        centroids = learned["centroids"]
        sources["centroids"] = constants["centroids"] | {
            "rows": learned["centroid_rows"],
            "examples": examples,
            "vectors": centroids["vectors"],
            "steps": centroids["constants"][0].copy(),
            "constants": -centroids["constants"][1:].T.copy(),
            "summed": np.arange(own_edges[0], own_edges[-1]),
            "sums": learned["own_sums"],
        }
    distinct, own_sets = np.unique(own_weights, axis=0, return_inverse=True)
    sets = np.zeros(len(examples), np.uint16)
    sets[own_edges[0] :] = (len(general) + own_sets.ravel()).repeat(np.diff(own_edges))
    weights = dict(zip(constants["terms"], np.vstack([general, distinct]).T.tolist(), strict=True))
    by_term = {term: weights[term] for name in sources for term in constants["sources"][name]}
    return {
        "name": "informed",
        "sources": sources,
        "weights": {"by_term": by_term, "of_senses": sets},
    }
