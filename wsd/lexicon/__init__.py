"""Words and senses: what is known before training, and what one model adds to that."""
