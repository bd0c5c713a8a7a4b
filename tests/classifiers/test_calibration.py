"""The conditional logit, against scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from wsd.classifiers.calibration import fit_conditional_logit


def test_the_weights_for_two_classes_are_logistic_regressions():
    generator = np.random.default_rng(0)
    terms = generator.normal(size=(300, 2, 3))
    differences = terms[:, 1] - terms[:, 0]
    is_second = differences @ [1, -2, 0.5] + generator.logistic(size=300) > 0
    gold = np.column_stack([~is_second, is_second]).ravel() * 1.0
    weights = fit_conditional_logit(
        terms.reshape(-1, 3), np.arange(300).repeat(2), gold, np.zeros(3), np.eye(3)
    )
    reference = LogisticRegression(fit_intercept=False, tol=1e-8).fit(differences, is_second)
    assert weights == pytest.approx(reference.coef_[0], abs=0.01)
