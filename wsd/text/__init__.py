"""From raw text to a `Doc`: tokens, sentences, blocks of a stream, and acronym definitions."""
