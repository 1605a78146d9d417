"""`python -m msapandas`: run the demo study, on the mock or on a real server."""

import argparse
import os
import sys
from pathlib import Path

import msapandas as msa
from msapandas import demo


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m msapandas",
        description="Run a small sentiment study. With no options it uses a mock: no "
        "key and no network.",
    )
    parser.add_argument(
        "--base-url",
        help="an OpenAI-compatible server, such as http://localhost:11434/v1",
    )
    parser.add_argument(
        "--model", action="append", help="a model on that server; repeat it for more"
    )
    parser.add_argument(
        "--api-key-env",
        metavar="NAME",
        help="the environment variable that holds its key",
    )
    parser.add_argument(
        "--reps", type=int, default=3, help="repeats of each call (default: 3)"
    )
    parser.add_argument(
        "--store",
        help="default: msapandas-demo.parquet, or msapandas-demo-server.parquet",
    )
    parser.add_argument(
        "--retry-errors", action="store_true", help="ask the calls that failed again"
    )
    args = parser.parse_args()
    if bool(args.base_url) != bool(args.model):
        parser.error(
            "--base-url and --model go together: give both, or neither for the mock"
        )
    if args.api_key_env and args.api_key_env not in os.environ:
        parser.error(
            "--api-key-env takes the name of an environment variable that is set"
        )
    return args


def study(args: argparse.Namespace) -> None:
    if args.base_url:
        key = os.environ[args.api_key_env] if args.api_key_env else None
        backend = msa.backend_openai_compatible(
            args.base_url, key, temperature=0.7, max_tokens=60
        )
        print(f"Asking {', '.join(args.model)} through {backend}.")
    else:
        backend = msa.backend_mock(
            demo.truth(), demo.LABELS, [-0.5, 0.5], p_fail=0.02, seed=1
        )
        print(
            "This demo runs on a mock: its answers are simulated, and no model is "
            "called."
        )
    store = args.store or (
        "msapandas-demo-server.parquet" if args.base_url else "msapandas-demo.parquet"
    )
    design = demo.reviews().msa.design(
        demo.PROMPTS, args.model or ["mock-a", "mock-b"], reps=args.reps
    )
    print(
        f"{len(design):,} calls, stored in {store}. Running this again resumes from "
        "there.",
        flush=True,
    )
    parser = msa.parse_choice(demo.LABELS)
    runs = design.msa.run(
        backend, parser, store=store, resume=True, retry_errors=args.retry_errors
    )

    show_results(runs)
    write_report(runs, Path(store).with_suffix(".html"))


def show_results(runs: msa.Frame) -> None:
    print("\nCalls\n" + runs.msa.summary().loc[:, :"cut_off"].to_string(index=False))
    print("\nAccuracy against the model-labelled references")
    print(runs.msa.compare(levels=demo.LABELS))
    agreement = runs.msa.agreement(levels=demo.LABELS)
    figures = ["alpha", "lower", "upper", "alpha_ordinal", "agreement"]
    print("\nAgreement\n" + agreement[figures].round(2).to_string())
    print(f"\n{runs.msa.gauge_rr(levels=demo.LABELS)}")


def write_report(runs: msa.Frame, path: Path) -> None:
    try:
        runs.msa.report(path, levels=demo.LABELS, title="The demo study")
    except ImportError as error:
        print(f"\nNo report was written. {error}")
    else:
        print(f"\nThe report is at {path.resolve()}")


def main() -> None:
    try:
        study(arguments())
    except KeyboardInterrupt:
        print("Interrupted. Run the same command again to resume.", file=sys.stderr)
        sys.exit(130)
    except msa.RunStopped as stopped:
        sys.exit(
            f"{stopped}\nFor this demo, that is the same command with --retry-errors."
        )
    except (OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
