"""From a corpus to a model, and how good that model is."""
