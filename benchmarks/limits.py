"""How much of a server's allowance a run uses with no tuning. Whole runs, from the first call."""

import msapandas as msa
from benchmarks.server import serving
from tests.studies import design, run

SECONDS = 30


def measure(calls, **setup):
    """The frame, with the server's times of answering as `end`; and the share of requests refused."""
    with serving(**setup) as server:
        runs = run(design(round(calls)), msa.backend_openai_compatible(server["url"]))
    assert runs.error.isna().all()
    runs.attrs["busy_s"] = server["busy"]
    return runs.assign(end=server["answered"]), server["refused"] / (
        server["refused"] + len(runs)
    )


def rate(runs, first, last):
    return runs.end.between(first, last).sum() / (last - first)


def steady_limit(counter, hint, seconds=SECONDS):
    figures = []
    for limit in (20, 300):
        runs, refused = measure(
            limit * seconds, latency=0.2, rate=limit, counter=counter, hint=hint
        )
        figures.append(
            f"{limit}/s: {len(runs) / runs.end.max() / limit:.0%} used, {refused:.1%} refused"
        )
    print(f"{counter:15}hint {hint:8}{seconds:4} s ", "; ".join(figures), flush=True)


def rate_limits():
    for counter in ("bucket", "small_bucket", "sliding_window", "fixed_window"):
        for hint in ("none", "exact", "seconds"):
            steady_limit(counter, hint)
    steady_limit("small_bucket", "seconds", seconds=120)


def changing_limit():
    for counter, hint in (
        ("bucket", "none"),
        ("bucket", "seconds"),
        ("sliding_window", "seconds"),
    ):
        runs, refused = measure(
            5200, latency=0.2, rate=100, halved=(20, 40), counter=counter, hint=hint
        )
        rates = ", ".join(
            f"{rate(runs, *span):.0f}" for span in ((10, 20), (25, 40), (50, 60))
        )
        print(
            f"Limit 100, 50, 100, {counter}, hint {hint}: {rates} calls/s, {refused:.1%} refused",
            flush=True,
        )


def one_slot():
    for service in (0.1, 1):
        runs, _ = measure(SECONDS / service, latency=service, one_slot=True)
        used, latency = (
            runs.attrs["busy_s"] / runs.end.max(),
            runs.latency_s.median() / service,
        )
        print(
            f"One slot, {service} s a call: {used:.0%} used, median latency {latency:.1f} times that",
            flush=True,
        )


def no_limit():
    runs, _ = measure(7000, latency=1)
    reached = next(
        second for second in range(1, 99) if rate(runs, second - 1, second) >= 200
    )
    print(
        f"No limit, 1 s a call: 200 calls/s in second {reached}; {rate(runs, 15, 25):.0f} calls/s after 15 s"
    )


if __name__ == "__main__":
    for part in (no_limit, one_slot, changing_limit, rate_limits):
        part()
