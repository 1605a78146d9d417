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


def passing_outage(status):
    with serving(latency=0.2, outage=(2, 32), status=status) as server:
        backend = msa.backend_openai_compatible(server["url"])
        start = time.perf_counter()
        runs = run(design(2000), backend, concurrency=64)
    seconds = time.perf_counter() - start
    errors = runs.error.count()
    print(f"30 s of {status}: {errors} error rows, done in {seconds:.0f} s", flush=True)


def lasting_failure(status):
    with serving(outage=(0, 9999), status=status) as server:
        seconds = seconds_to_stop(server["url"])
    print(f"Only {status}: stopped after {seconds:.1f} s", flush=True)


def no_server():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        seconds = seconds_to_stop(f"http://127.0.0.1:{closed.getsockname()[1]}")
    print(f"No server: stopped after {seconds:.1f} s")


if __name__ == "__main__":
    for status in (429, 503):
        passing_outage(status)
    for status in (401, 402, 404, 429, 503):
        lasting_failure(status)
    no_server()
