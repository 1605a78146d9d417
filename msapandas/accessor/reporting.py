"""The `df.msa` method that hands a study over."""

import os

from msapandas.accessor.base import Methods
from msapandas.report import ReportResult
from msapandas.report.criteria import Require
from msapandas.report.subjects import FieldLevels, Numeric, Reference


class ReportingMethods(Methods):
    def report(
        self,
        path: str | os.PathLike[str],
        *,
        levels: FieldLevels = None,
        numeric: Numeric = False,
        reference: Reference = "reference",
        title: str | None = None,
        require: Require = None,
    ) -> ReportResult:
        """Write the study up, as one HTML page or as an Excel workbook.

        It has the verdict, the design, the cost, every analysis that the study
        supports, the least stable items and a methods paragraph. What could not be
        assessed is named, with the reason. A mistake that a statistic refuses, such as
        references that are spelled otherwise, raises here too, and nothing is written.
        It needs the `report` extra.

        Parameters
        ----------
        path : str or Path
            A file that ends in `.html` or `.xlsx`. It is replaced if it exists.
        levels : list, optional
            The labels in scale order; any other value raises. For several fields, a
            list for all of them, or a mapping from field to its list.
        numeric : bool
            Treat the values as measurements. For several fields, True means those that
            hold numbers; or list the fields.
        reference : str or None
            The column of known answers, which the frame may lack if it is the default.
            For several fields: a mapping from field to its column, or a column of
            objects. By default, columns such as `reference_total` are found too.
        title : str, optional
            The heading.
        require : mapping, optional
            Criteria, such as `{"accuracy": 0.85, "alpha": 0.8}`. One is met only if the
            whole 95% interval meets it, for every set-up in the frame. One that can't
            be assessed is not met. A bound holds for every field, unless it is a
            mapping from field to bound.

            - At least: `accuracy`, `accuracy_of_read`, `kappa`, `macro_f1`, `spearman`,
              `weighted_kappa`, `alpha`, `alpha_ordinal`; and for every label
              `precision`, `recall` and `f1`.
            - At most: `mae`, `pct_study_var`, and `bias` in either direction.

        Returns
        -------
        ReportResult
            It prints the verdict, and has `passed`, `checks` and `path`.

        Examples
        --------
        >>> import pandas as pd, tempfile
        >>> runs = pd.DataFrame({"item_id": range(60), "prompt_id": "p"}).assign(
        ...     model_id="m", value=list("ynn") * 20, reference=list("ynnynn") * 10
        ... )
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     report = runs.msa.report(f"{folder}/a.html", require={"accuracy": 0.85})
        >>> report.passed
        True
        """
        from msapandas.report.writing import report

        return report(
            self._frame,
            path,
            levels=levels,
            numeric=numeric,
            reference=reference,
            title=title,
            require=require,
        )
