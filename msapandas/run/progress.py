"""The progress bar and the closing line."""

import sys
from collections import defaultdict
from collections.abc import Sized
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from msapandas.run.plan import Outcome
from msapandas.schema.meta.facts import read_facts
from msapandas.schema.tables import answered, distinct, keep, to_frame, where


class Progress:
    def __init__(self, made: Sized, total: int, verbose: bool) -> None:
        self._made, self._verbose = made, verbose
        self._bar: Any = None
        if verbose and total:
            from tqdm import tqdm

            # Text works in any notebook, where a widget needs an extension; Jupyter shows stderr in red.
            stream = (
                sys.stdout if "ipykernel" in type(sys.stdout).__module__ else sys.stderr
            )
            self._bar = tqdm(
                total=total,
                unit="call",
                file=stream,
                mininterval=0.25,
                miniters=1,
                smoothing=0.1,
            )

    def update(self) -> None:
        if self._bar is not None:
            self._bar.update(len(self._made) - self._bar.n)

    def close(self, outcome: Outcome) -> None:
        if self._bar is not None:
            self.update()
            self._bar.close()
        if self._verbose:
            line = _closing_line(outcome)
            encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
            print(line.encode(encoding, "backslashreplace").decode(encoding))


def _closing_line(outcome: Outcome) -> str:
    rows = keep(outcome.results, outcome.selected)
    answers, errors = answered(rows), rows["error"].drop_null()
    facts = read_facts(to_frame(rows.select(["meta"])), "cut_off", "mock")
    counts = {
        "made": outcome.made,
        "resumed": outcome.resumed,
        "error" if len(errors) == 1 else "errors": len(errors),
        "unparsed": (answers & where(rows["value"].is_null())).sum(),
        "cut off at the token limit": facts["cut_off"].sum(),
    }
    if pending := len(rows) - answers.sum() - len(errors):
        counts["still pending"] = pending
    sentences = [", ".join(f"{count:,} {name}" for name, count in counts.items()) + "."]
    if outcome.resumed and (simulated := facts["mock"].sum()):
        sentences.append(f"The mock gave {simulated:,} of the answers.")
    sentences += _snapshot_changes(outcome.results)
    if len(errors):
        last = " ".join(errors[-1].as_py()[:300].split())
        sentences.append(
            f"Retry errors with resume=True, retry_errors=True. One was: {last}"
        )
    return " ".join(sentences)


def _snapshot_changes(results: pa.Table) -> list[str]:
    fields = pc.extract_regex(results["meta"], r'"model_snapshot":"(?P<name>[^"]+)"')
    seen = pa.table(
        {"model_id": results["model_id"], "name": pc.struct_field(fields, "name")}
    ).drop_null()
    names = defaultdict(list)
    for pair in distinct(seen):
        names[pair["model_id"]].append(pair["name"])
    return [
        f"Model {model_id!r} changed snapshot during the study: {', '.join(sorted(found)[:5])}."
        for model_id, found in names.items()
        if len(found) > 1
    ]
