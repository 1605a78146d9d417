"""Noticing that a provider changed the model behind a name."""

import pandas as pd


def changed_models(
    model_ids: "pd.Series[str]", snapshots: "pd.Series[str]"
) -> dict[str, list[str]]:
    """The sorted snapshots of each model that had more than one."""
    pairs = pd.DataFrame({"model_id": model_ids.array, "snapshot": snapshots.array})
    seen: dict[str, list[str]] = {}
    for model_id, snapshot in pairs.dropna().drop_duplicates().to_numpy():
        seen.setdefault(model_id, []).append(snapshot)
    return {
        model_id: sorted(names) for model_id, names in seen.items() if len(names) > 1
    }
