"""Naive Bayes word-sense disambiguation.

>>> import wsd
>>> wsd.disambiguate("They served fried bass for lunch.", "bass").sense.supersense
'noun.food'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wsd.errors import (
    CorpusError,
    ImpossibleContextError,
    MissingDataError,
    ModelFileError,
    TargetNotFoundError,
    UnknownWordError,
    UsageError,
    WSDError,
)
from wsd.version import __version__ as __version__

if TYPE_CHECKING:
    from wsd.corpus import Corpus, Example, read_corpus
    from wsd.lexicon.sense import Sense
    from wsd.model.default import (
        annotate,
        concordance,
        disambiguate,
        disambiguate_many,
        sense,
        sense_at,
        senses,
    )
    from wsd.model.model import Model, load
    from wsd.model.prediction import Prediction
    from wsd.training.evaluation import evaluate
    from wsd.training.export import write_vectors
    from wsd.training.plots import plot_confusion, plot_learning_curve, plot_reliability
    from wsd.training.report import Report
    from wsd.training.train import train
    from wsd.training.validation import cross_validate, learning_curve

__all__ = [
    "Corpus",
    "CorpusError",
    "Example",
    "ImpossibleContextError",
    "MissingDataError",
    "Model",
    "ModelFileError",
    "Prediction",
    "Report",
    "Sense",
    "TargetNotFoundError",
    "UnknownWordError",
    "UsageError",
    "WSDError",
    "annotate",
    "concordance",
    "cross_validate",
    "disambiguate",
    "disambiguate_many",
    "evaluate",
    "learning_curve",
    "load",
    "plot_confusion",
    "plot_learning_curve",
    "plot_reliability",
    "read_corpus",
    "sense",
    "sense_at",
    "senses",
    "train",
    "write_vectors",
]

# Each part is imported on first use, so that a program pays only for what it calls.
_MODULES = {
    name: f"wsd.{module}"
    for module, names in {
        "corpus": "Corpus Example read_corpus",
        "model.default": "annotate concordance disambiguate disambiguate_many "
        "sense sense_at senses",
        "training.plots": "plot_confusion plot_learning_curve plot_reliability",
        "training.evaluation": "evaluate",
        "training.report": "Report",
        "training.validation": "cross_validate learning_curve",
        "training.export": "write_vectors",
        "lexicon.sense": "Sense",
        "model.model": "Model load",
        "model.prediction": "Prediction",
        "training.train": "train",
    }.items()
    for name in names.split()
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'wsd' has no attribute {name!r}")
        globals()[name] = getattr(import_module(_MODULES[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
