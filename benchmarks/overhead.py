"""Calls a second against a server with no latency, beside other clients."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from statistics import median

from benchmarks.clients import CLIENTS
from benchmarks.server import serving

PEERS = ["lm-deluge==0.0.168", "openai==3.77.0"]
PEER_ENVIRONMENT = Path(__file__).parent / ".venv-peers"
ROUNDS = 5


def peer_python():
    python = PEER_ENVIRONMENT / (
        "Scripts/python.exe" if os.name == "nt" else "bin/python"
    )
    if not python.exists():
        venv.create(PEER_ENVIRONMENT, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
    return python


def calls_per_second(python, name, url, calls):
    environment = os.environ | {
        "DO_NOT_TRACK": "1",
        "OTEL_SDK_DISABLED": "true",
        "NO_PROXY": "127.0.0.1",
    }
    with tempfile.TemporaryDirectory() as folder:
        command = [python, "-m", "benchmarks.clients", name, url, str(calls), folder]
        output = subprocess.run(
            command, env=environment, capture_output=True, text=True, check=True
        ).stdout
    return calls / float(output.split()[-1])


def main():
    peers = peer_python()
    for calls in (500, 10_000):
        rates = {name: [] for name in CLIENTS}
        with serving() as server:
            # In turns, so that a busy moment falls on all alike.
            for _ in range(ROUNDS):
                for name in CLIENTS:
                    python = sys.executable if name.startswith("msapandas") else peers
                    rates[name].append(
                        calls_per_second(python, name, server["url"], calls)
                    )
        cached, gather = (
            median(rates["lm-deluge, SQLite cache"]),
            median(rates["AsyncOpenAI, gather"]),
        )
        print(
            f"{calls:,} calls: median calls/s (range), times lm-deluge with cache, "
            "times AsyncOpenAI"
        )
        for name, seen in rates.items():
            middle, spread = median(seen), f"({min(seen):,.0f}-{max(seen):,.0f})"
            print(
                f"  {name:38}{middle:7,.0f} "
                f"{spread:15}{middle / cached:5.1f}{middle / gather:5.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
