"""Dawid and Skene's vote, which learns from the answers how each set-up errs."""

from typing import Any

import numpy as np

from msapandas.analysis.counting import Floats, cross_table, group_size
from msapandas.analysis.grouping import CannotAssess
from msapandas.analysis.study import Study
from msapandas.schema.groups import Ints, combine, size

MOST_LABELS = 100
MOST_ENTRIES = 20_000_000
MOST_ROUNDS = 100
TOLERANCE = 1e-5
# Added to each count, so that an error that was never seen is not ruled out.
SMOOTHING = 0.1


def label_probabilities(study: Study, setup: Ints) -> Floats:
    """By item and label, by expectation-maximization. An item with no value has zeros.

    `setup` numbers the set-ups of the rows that have a value.
    """
    from scipy import sparse

    rows = study.has_value
    item = study.item.codes[rows]
    weight = 1 / group_size(combine(item, setup))
    seen, label = np.unique(study.scale.codes[rows], return_inverse=True)
    items, setups, labels = len(study.item.ids), size(setup), len(seen)
    if labels > MOST_LABELS or max(items, setups * labels) * labels > MOST_ENTRIES:
        raise CannotAssess(
            f"{labels:,} labels are too many for method='dawid_skene' in a study of "
            f"this size; it never takes over {MOST_LABELS}. Use method='vote'."
        )
    # By item, and by set-up with label: the share of its answers that gave the label.
    said: Any = sparse.csr_matrix(
        (weight, (item, setup * labels + label)), (items, setups * labels)
    )
    belief = cross_table(item, label, (items, labels), weight)
    has_value = belief.any(axis=1)
    said, belief = said[has_value], _normalized(belief[has_value])

    for _ in range(MOST_ROUNDS):
        # By set-up, answer and true label: the chance of that answer.
        counts = (said.T @ belief).reshape(setups, labels, labels) + SMOOTHING
        chances = counts / counts.sum(axis=1, keepdims=True)
        evidence = said @ np.log(chances).reshape(setups * labels, labels)
        likelihood = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        before, belief = belief, _normalized(belief.mean(axis=0) * likelihood)
        if np.abs(belief - before).max() < TOLERANCE:
            break

    probabilities = np.zeros((items, len(study.scale.labels)))
    probabilities[np.flatnonzero(has_value)[:, None], seen] = belief
    return probabilities


def _normalized(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares
