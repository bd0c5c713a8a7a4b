"""Training the part-of-speech tagger and the multiword linker, which find the words of a text."""
