"""Scoring the senses of a word in its context.

`multinomial` and `bernoulli` are the lecture's two models, which `textbook` applies to bags of
words. `informed` is a weighted sum of the scorers in the other modules.
"""
