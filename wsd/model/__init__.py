"""The trained disambiguator, its results, and its file."""
