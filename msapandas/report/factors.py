"""A design's factors, read from its ids, which are all that a store keeps of them."""

import re
from collections.abc import Collection

import pandas as pd

from msapandas.analysis.study import read_factor

BASE_OF = {"model_id": "base_model", "prompt_id": "base_prompt"}
FACTOR_NAME = re.compile(r"[\[,]([^\[\],=]+)=")


def read_levels(frame: pd.DataFrame, taken: Collection[object]) -> pd.DataFrame:
    """For each row: `base_model`, `base_prompt` and the level of each factor.

    "small[temperature=0.8]" has the base "small". No factor is given a `taken` name.
    """
    columns = {}
    for id_name, base_name in BASE_OF.items():
        factor = read_factor(frame, id_name)
        ids = [str(id_) for id_ in factor.ids]
        names = _shared_names(ids)
        if any(name in taken for name in names):
            names = []
        for name, texts in zip([base_name, *names], _split(ids, names), strict=False):
            columns[name] = pd.array(texts, "string").take(factor.codes)
    return pd.DataFrame(columns, index=frame.index)


def _shared_names(ids: list[str]) -> list[str]:
    """Those in every id. A wording in one of them may only look like a name."""
    found = [set(FACTOR_NAME.findall(id_)) for id_ in ids]
    return sorted(set.intersection(*found))


def _split(ids: list[str], names: list[str]) -> list[list[str]]:
    """The bases, then the levels of each of `names`, if all ids are of that form."""
    inside = ",".join(f"{re.escape(name)}=(.*?)" for name in names)
    form = re.compile(rf"(.+?)\[{inside}\]", re.DOTALL)
    matches = [match.groups() for match in map(form.fullmatch, ids) if match]
    if not names or len(matches) < len(ids):
        return [ids]
    return [list(texts) for texts in zip(*matches, strict=True)]
