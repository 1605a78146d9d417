"""Each model's later blocks, checked against its baseline."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from msapandas.analysis.counting import Flags, mean_by, per_group, rows_by, varies
from msapandas.analysis.drift.changes import Sides
from msapandas.analysis.drift.dealing import p_value
from msapandas.analysis.drift.obstacles import few_answers, new_refusals, no_repeats
from msapandas.analysis.drift.result import COLUMNS, ITEM_COLUMNS, DriftResult
from msapandas.analysis.grouping import CannotAssess, Part
from msapandas.analysis.intervals import TAIL, t_quantile
from msapandas.analysis.scale import Levels
from msapandas.analysis.sign_flips import FEWEST_PAIRED, SIGNIFICANCE
from msapandas.analysis.states import read_states
from msapandas.analysis.study import Study, read_study
from msapandas.arguments import show, some
from msapandas.schema.columns import TEXT
from msapandas.schema.groups import Ints, combine, size
from msapandas.schema.ids import as_id
from msapandas.schema.meta.facts import read_facts

MOST_CHECKS = 500
MOST_COMPARED = 20_000_000  # Rows in all checks, each of which has the baseline's.
NO_REPLICATES = (
    "With one answer to each call in a block, only a net shift can be seen. Run two or "
    "more replicates to see changes that cancel too, and to tell changed items from "
    "noise."
)


class Check(NamedTuple):
    model: int
    block: int
    old: Ints  # The positions of the model's rows in the baseline.
    new: Ints


class Finding(NamedTuple):
    record: dict[str, Any]
    moved: pd.DataFrame | None = None
    has_replicates: bool = True


def drift(part: Part, baseline: Any, levels: Levels, numeric: bool) -> DriftResult:
    study = read_study(part, levels, "drift")
    in_baseline = _baseline_blocks(study, baseline)
    numeric = numeric or study.scale.is_continuous
    if numeric:
        study.scale.measurements("numeric=True")  # Refuses words.
    planned = list(_checks(study, in_baseline))
    # A block that has only failed must not pass for one that is still to come.
    failed = read_states(study.frame, study.has_value).errors
    begun = study.answered | failed
    checks = [check for check in planned if begun[check.new].any()]
    if not checks:
        return DriftResult.undetermined(
            "No block after the baseline has been run, so there is nothing to check."
        )
    compared = sum(len(check.old) + len(check.new) for check in checks)
    if len(checks) > MOST_CHECKS or compared > MOST_COMPARED:
        raise CannotAssess(
            f"drift() makes up to {MOST_CHECKS} checks, one for each model and later "
            f"block, of {MOST_COMPARED:,} rows in all. This study needs "
            f"{len(checks):,}, of {compared:,}. Keep the baseline and fewer blocks."
        )

    # Unlike a timeout, an error that the model itself gave says something about it.
    refused = failed.copy()
    refused[failed] = read_facts(study.frame[failed], "replied")["replied"]
    # Blocks still to come have their share of the chance of a false alarm too, so that
    # checking after each one adds nothing to it.
    findings = [
        _check(study, check, refused, numeric, len(planned)) for check in checks
    ]
    table = pd.DataFrame([finding.record for finding in findings])
    table = table.reindex(columns=COLUMNS).astype({"note": TEXT})
    table["p_adjusted"] = (table["p_value"] * len(planned)).clip(upper=1)
    is_significant = table["p_adjusted"].round(12) <= SIGNIFICANCE
    table["drifted"] = is_significant & (table["items"] >= FEWEST_PAIRED)
    moved = [finding.moved for finding in findings if finding.moved is not None]
    items = pd.DataFrame(columns=ITEM_COLUMNS)
    has_replicates = all(finding.has_replicates for finding in findings)
    return DriftResult(
        table.drop(columns="label") if numeric else table,
        pd.concat(moved, ignore_index=True) if moved else items,
        baseline=study.block.ids[in_baseline].tolist(),
        blocks=study.block.ids.tolist(),
        notes=[] if has_replicates else [NO_REPLICATES],
    )


def _baseline_blocks(study: Study, baseline: Any) -> Flags:
    is_several = isinstance(baseline, Iterable) and not isinstance(baseline, str)
    wanted = {as_id(block) for block in (baseline if is_several else [baseline])}
    blocks = [as_id(block) for block in study.block.ids]
    if not wanted or not wanted.issubset(blocks):
        raise CannotAssess(
            f"baseline={show(baseline)} won't work: give one or more of this frame's "
            f"blocks, which are {some(study.block.ids.tolist(), 20)}."
        )
    return np.array([block in wanted for block in blocks])


def _checks(study: Study, in_baseline: Flags) -> Iterator[Check]:
    is_later = ~in_baseline & (in_baseline.cumsum() > 0)
    for model, rows in enumerate(rows_by(study.model.codes)):
        block = study.block.codes[rows]
        old = rows[in_baseline[block]]
        for code, places in enumerate(rows_by(block)):
            if is_later[code] and len(places):
                yield Check(model, code, old, rows[places])


def _check(
    study: Study, check: Check, refused: Flags, numeric: bool, checks: int
) -> Finding:
    ids = {
        "model_id": study.model.ids[check.model],
        "block": study.block.ids[check.block],
    }
    rows = _comparable_rows(study, check)
    item = combine(study.item.codes[rows])
    record = ids | {
        "items": size(item),
        "missing": int((~study.has_value[check.new]).sum()),
        "note": new_refusals(study, refused, check.old, check.new)
        or few_answers(study, rows, check.old, check.new),
    }
    if not len(rows):
        return Finding(record)

    cell = combine(item, study.prompt.codes[rows])
    is_new = study.block.codes[rows] == check.block
    sides = Sides(cell, item, is_new, study.scale.codes[rows])
    if numeric:
        changes = sides.of_numbers(study.scale.scores("numeric=True"))
    else:
        changes = sides.of_labels(study.scale.labels)
        record["note"] = record["note"] or no_repeats(study.scale.codes[rows])
    # The interval's half-width, widened to the level that each check is held to.
    degrees = max(size(item), FEWEST_PAIRED) - 1
    widening = t_quantile(degrees, TAIL / checks) / t_quantile(degrees)
    record |= {
        "label": changes.label,
        **changes.shift.columns("shift", prefix=""),
        "limit": (changes.shift.upper - changes.shift.value) * widening,
        "changed": mean_by(sides.item_of_cell, changes.moved).mean(),
        "p_value": p_value(changes.vectors, checks),
    }

    row = per_group(cell, rows)[changes.moved]
    moved = {
        "item_id": study.item.ids.take(study.item.codes[row]),
        "prompt_id": study.prompt.ids.take(study.prompt.codes[row]),
        "before": changes.before[changes.moved],
        "after": changes.after[changes.moved],
    }
    return Finding(
        record,
        pd.DataFrame(moved).assign(**ids)[ITEM_COLUMNS] if len(row) else None,
        has_replicates=bool(np.bincount(cell).max() > 2),
    )


def _comparable_rows(study: Study, check: Check) -> Ints:
    """The answers to calls that both sides made, in an order of their own."""
    rows = np.append(check.old, check.new)
    rows = rows[study.answered[rows]]
    cell = combine(study.item.codes[rows], study.prompt.codes[rows])
    is_new = study.block.codes[rows] == check.block
    order = np.lexsort((study.scale.codes[rows], is_new, cell))
    return rows[order][varies(cell, is_new)[cell[order]]]
