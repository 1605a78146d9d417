"""How often the interval of cost(), after a pilot of 30 calls, holds the final bill."""

import json

import numpy as np
import pandas as pd

import msapandas as msa

STUDIES, PILOT, ITEMS, REPS = 300, 30, 400, 3
LIMIT = 8000
PRICES = (0.4, 1.6)
# Tokens in the answers, as a row for each item and a column for each replicate.
LENGTHS = {
    "log-normal, sigma 0.5": lambda rng: rng.lognormal(5, 0.5, (ITEMS, REPS)),
    "log-normal, sigma 1": lambda rng: rng.lognormal(5, 1, (ITEMS, REPS)),
    "log-normal, sigma 1.5": lambda rng: rng.lognormal(4, 1.5, (ITEMS, REPS)),
    "Pareto, shape 2": lambda rng: 50 * (1 + rng.pareto(2, (ITEMS, REPS))),
    "Pareto, shape 1.5": lambda rng: 50 * (1 + rng.pareto(1.5, (ITEMS, REPS))),
    "set by the item, sigma 1": lambda rng: rng.lognormal(5, 1, (ITEMS, 1)).repeat(
        REPS, 1
    ),
    "1 in 20 ten times as long": lambda rng: (
        rng.lognormal(4, 0.3, (ITEMS, REPS))
        * rng.choice([1, 10], (ITEMS, REPS), p=[0.95, 0.05])
    ),
}


def study(rng, lengths):
    """Gives the bill of the calls after the pilot, and its forecast."""
    words = rng.lognormal(4, 0.7, ITEMS).astype(int) + 1
    items = pd.DataFrame({"text": ["word " * count for count in words]})
    calls = items.msa.design("{text}", "m", reps=REPS, seed=rng.integers(2**31))
    item = calls.item_id.astype(int).to_numpy()
    inputs = (words * rng.normal(1.2, 0.1, ITEMS) + 7).round()[item]
    outputs = lengths(rng).round().clip(1, LIMIT)[item, calls.rep - 1]

    usage = pd.DataFrame({"prompt_tokens": inputs, "completion_tokens": outputs})
    metas = [json.dumps({"usage": row}) for row in usage[:PILOT].to_dict("records")]
    calls = calls.join(pd.DataFrame({"response": "x", "error": None, "meta": metas}))
    backend = msa.backend_openai_compatible(
        "http://127.0.0.1:1/v1", max_tokens=LIMIT, prices={"m": PRICES}
    )
    return (usage[PILOT:] @ PRICES).sum() / 1e6, calls.msa.cost(backend).iloc[0]


def main():
    for name, lengths in LENGTHS.items():
        rng = np.random.default_rng(0)
        studies = [study(rng, lengths) for _ in range(STUDIES)]
        held = np.mean(
            [row.cost_lower <= bill <= row.cost_upper for bill, row in studies]
        )
        lower, upper = np.median(
            [[row.cost_lower / bill, row.cost_upper / bill] for bill, row in studies],
            axis=0,
        )
        print(
            f"{name:28}{held:5.0%} held; typically {lower:.2f} to {upper:.2f} times "
            "the bill",
            flush=True,
        )


if __name__ == "__main__":
    main()
