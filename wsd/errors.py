"""The errors that a caller can act on. Each message names the location, the value and the fix."""


class WSDError(Exception):
    """The base class of every error that this library raises deliberately."""


class UsageError(WSDError, ValueError):
    """An argument or option has a value that cannot be used."""


class UnknownWordError(WSDError, LookupError):
    """The model has no senses for the word, or no sense with that id."""


class TargetNotFoundError(WSDError, LookupError):
    """The sentence does not contain the word."""


class ImpossibleContextError(WSDError, ArithmeticError):
    """Without smoothing, the context has probability zero under every sense."""


class CorpusError(WSDError, ValueError):
    """A corpus, or one of its rows, cannot be read."""


class ModelFileError(WSDError, ValueError):
    """A model file is missing, corrupt, not a wsd model, or newer than this release."""


class MissingDataError(WSDError, LookupError):
    """NLTK's WordNet or SemCor, or an optional package, is needed and not installed."""
