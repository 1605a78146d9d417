"""From every attempt at a call to the one row that stands for it."""

import numpy as np
import pandas as pd

from msapandas.schema.columns import KEY
from msapandas.schema.groups import group_codes
from msapandas.schema.meta.facts import read_amounts
from msapandas.schema.meta.fields import with_other_attempts
from msapandas.schema.tables import answered, keep, where


def latest(attempts: pd.DataFrame) -> pd.DataFrame:
    """Each call's last answer or, failing that, its last error.

    What its other attempts were billed is added to its `meta`, so that no sum over the
    rows forgets them.
    """
    calls = pd.Series(group_codes(attempts, KEY))
    if calls.is_unique:
        return attempts
    answers_last = calls.iloc[np.argsort(answered(attempts), kind="stable")]
    replaced = where(answers_last.duplicated(keep="last").sort_index())
    standing = keep(attempts, ~replaced)

    amounts = read_amounts(attempts.loc[replaced, ["meta"]], billed=True)
    by_call = amounts.groupby(calls[replaced]).sum(min_count=1).dropna(how="all")
    places = pd.Index(calls[~replaced]).get_indexer(by_call.index)
    if len(places):
        metas = standing["meta"].iloc[places]
        bills = by_call.to_dict("records")
        standing.loc[places, "meta"] = list(
            map(with_other_attempts, metas, bills, strict=True)
        )
    return standing
