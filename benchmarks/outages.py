"""Outages and dead servers, on the real clock."""

import socket
import time

import msapandas as msa
from benchmarks.server import serving
from tests.studies import design, run


def seconds_to_stop(url):
    start = time.perf_counter()
    try:
        run(design(1000), msa.backend_openai_compatible(url))
    except msa.RunStopped:
        return time.perf_counter() - start
    raise AssertionError("the run did not stop")


def main():
    for status in (429, 503):
        with serving(latency=0.2, outage=(2, 32), outage_status=status) as server:
            start = time.perf_counter()
            runs = run(
                design(2000),
                msa.backend_openai_compatible(server["url"]),
                concurrency=64,
            )
        seconds = time.perf_counter() - start
        print(
            f"30 s of {status}, 64 in flight: {runs.error.count()} error rows, done in {seconds:.0f} s"
        )
    for status in (401, 402, 404, 503):
        with serving(outage=(0, 9999), outage_status=status) as server:
            print(
                f"Only {status}: stopped after {seconds_to_stop(server['url']):.1f} s",
                flush=True,
            )
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        print(
            f"No server: stopped after {seconds_to_stop(f'http://127.0.0.1:{closed.getsockname()[1]}'):.1f} s"
        )


if __name__ == "__main__":
    main()
