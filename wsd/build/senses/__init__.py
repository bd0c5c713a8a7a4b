"""Fine-tuning the sense vectors on labelled corpora, and fitting their weights."""
