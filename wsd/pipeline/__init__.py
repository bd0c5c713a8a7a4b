"""From a `Doc` to targets, their words, and their features. Each stage maps arrays to arrays."""
