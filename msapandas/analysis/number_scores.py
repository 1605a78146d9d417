"""Figures for answers that can be nearer to the reference or further from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Floats, sum_by
from msapandas.analysis.intervals import (
    Extremes,
    Figure,
    least_noise,
    mean,
    mean_size,
    noise_share,
)
from msapandas.analysis.scale import smallest_step
from msapandas.schema.groups import Ints


@dataclass(frozen=True)
class Measured:
    """Answers that have a value, beside their references, for one set-up."""

    item: Ints
    said: Floats
    true: Floats

    def bias(self) -> Figure:
        return mean(sum_by(self.item, self.said - self.true), self._counts)

    def mae(self) -> Figure:
        return mean_size(sum_by(self.item, abs(self.said - self.true)), self._counts)

    def baseline(self) -> float:
        """The mean absolute error of always giving the median reference."""
        return float(np.abs(self.true - np.median(self.true)).mean())

    def weighted_kappa(self) -> Figure:
        """With quadratic weights."""
        return self._concordance(self.said, self.true)

    def spearman(self) -> Figure:
        """Between standardized ranks, the concordance is the correlation."""
        ranks = pd.DataFrame({"said": self.said, "true": self.true}).rank().to_numpy()
        if not ranks.std(axis=0).all():
            return Figure()
        said, true = ((ranks - ranks.mean(axis=0)) / ranks.std(axis=0)).T
        return self._concordance(said, true)

    @property
    def _counts(self) -> Floats:
        return np.bincount(self.item).astype(float)

    def _concordance(self, said: Floats, true: Floats) -> Figure:
        """1 - (the mean squared difference) / (what it would be, paired by chance)."""
        both = np.append(said, true)
        if both.min() == both.max():
            return Figure()
        # To first order, each row's part in the second of those.
        spread = (said - true.mean()) ** 2 + (true - said.mean()) ** 2
        spread -= (said.mean() - true.mean()) ** 2
        noise = sum_by(self.item, (said - true) ** 2)
        step = max(smallest_step(said), smallest_step(true))
        wrong_items = len(np.unique(self.item[np.abs(said - true) > step / 2]))
        torn = least_noise(2 * step, spread.mean(), wrong_items)
        farthest = 2 * np.max((both - both.mean()) ** 2)
        per_item = self._counts.mean()
        return noise_share(
            noise,
            sum_by(self.item, spread),
            Extremes(stable=per_item * farthest, unstable=per_item * torn),
        ).complement()
