"""What `report()` returns, and how it shows itself."""

from pathlib import Path

import pandas as pd

from msapandas.analysis.result import Result
from msapandas.report.safe_text import without_keys
from msapandas.report.verdict import Verdict


class ReportResult(Result):
    """What `df.msa.report()` wrote. Print it for the verdict.

    Attributes
    ----------
    path : Path
        The file.
    passed : bool or None
        Whether every criterion in `require` is met. None if there was none.
    checks : DataFrame
        A row for each `criterion` and set-up, and for each `field`, `block` or `label`
        where those apply: the `required` bound, the figure's `value` with its 95%
        interval `lower` to `upper`, whether it is `met`, and a `note` on why. `table`
        is the same.
    conclusion : str
        The verdict in words.
    notes : list of str
        What a reader must know, such as that the answers are the mock's.
    """

    def __init__(self, path: Path, verdict: Verdict) -> None:
        self.path = path
        self.passed = verdict.passed
        self.checks = verdict.checks
        self._outcomes = verdict.outcomes
        notes = filter(None, [verdict.simulated, *verdict.cautions])
        super().__init__(verdict.headline, self.checks, list(notes))

    def __bool__(self) -> bool:
        """So that `assert runs.msa.report(..., require=...)` can't pass by mistake."""
        return self.passed is not False

    def __fspath__(self) -> str:
        return str(self.path)

    def _above(self) -> list[str]:
        outcomes = [f"{each.status}: {each.in_words}" for each in self._outcomes]
        return [without_keys(line) for line in [self.conclusion, *outcomes]]

    def _shown(self) -> pd.DataFrame:
        return pd.DataFrame()

    def _below(self) -> list[str]:
        notes = [without_keys(line) for line in super()._below()]
        return [*notes, f"The report is in {self.path}"]
