"""The `df.msa` methods that make the calls."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, cast

import pandas as pd

from msapandas.accessor.base import Frame, Methods
from msapandas.arguments import true_or_false
from msapandas.backends.protocol import Ask
from msapandas.parsers import parse_identity
from msapandas.run import Options, run
from msapandas.run.money.forecast import forecast
from msapandas.stores import store_at
from msapandas.values import Parser, Parsers


class RunningMethods(Methods):
    def run(
        self,
        backend: Ask | Mapping[Any, Ask],
        parser: Parser = parse_identity,
        *,
        block: int | Iterable[int] | None = None,
        store: str | os.PathLike[str] | None = None,
        resume: bool = False,
        delay: float = 0,
        verbose: bool = True,
        parse_by_prompt: Mapping[str, Parser] | None = None,
        concurrency: int | None = None,
        retry_errors: bool = False,
        retry_cut_off: bool = False,
        reparse: bool | None = None,
        max_consecutive_errors: int | None = 20,
        executor: Executor | None = None,
        budget: float | None = None,
        batch: bool = False,
        wait: bool = True,
    ) -> Frame:
        """Make the calls of this design, and fill in its result columns in place.

        However the run ends, the frame holds every answer that arrived. Interrupt once
        to stop after the calls in flight, or twice to leave at once. For work that you
        pay for, give `store=` and `resume=True`.

        Parameters
        ----------
        backend
            Who answers: `msa.backend_openai_compatible(...)`,
            `msa.backend_anthropic(...)`, `msa.backend_chatlas(...)`,
            `msa.backend_mock(...)`, or your own `f(prompt, model, row)` that returns
            text, or a mapping with "text" and "meta". Or a mapping from each `model_id`
            to its backend.
        parser
            What reads a value from an answer: `msa.parse_choice(levels)`,
            `msa.parse_number()`, `msa.parse_fields(fields)`,
            `msa.parse_json_field(field)`, or your own `f(text)`. The default keeps the
            text.
        block
            Run only this block, or these blocks.
        store
            A file that gets each row as it arrives: `.parquet`, `.sqlite` (`.sqlite3`,
            `.db`), or else CSV.
        resume
            Keep the calls that the store or the frame holds, and make only the rest. It
            is safe with no store yet. Without it, finding such a call raises, so that
            nothing is paid for twice.
        delay
            Seconds between calls. The run is then serial; with `concurrency`, it spaces
            the starts.
        verbose
            Show a progress bar and a closing line.
        parse_by_prompt
            A mapping from `prompt_id` to the parser that replaces `parser` for it.
        concurrency
            Calls in flight. By default a provider's backend finds its own level for
            each model, and your own function is called one at a time, in this thread.
        retry_errors
            With `resume=True`, ask the error rows again.
        retry_cut_off
            With `resume=True`, ask again where the answer was cut off and gave no
            value. Raise the token limit first.
        reparse
            What to do if earlier answers were read by another parser. True reads them
            again with this one, and False keeps their values. By default that raises,
            if calls remain. The store is never rewritten.
        max_consecutive_errors
            Stop after this many errors in a row for one model. `None` never stops.
        executor
            Make the calls on this `concurrent.futures.Executor`, such as a process pool
            or Dask's.
        budget
            The most dollars for the whole study, earlier runs in the store included.
            With a token limit on the backend, it is not passed.
        batch
            Send the calls through the provider's batch API, at about half the price and
            within a day. It needs a `store`.
        wait
            With `batch=True`, False submits, collects what has finished, and returns.
            The same line with `resume=True` collects the rest later.

        Returns
        -------
        DataFrame
            This same frame. These columns are missing in rows that were not run:

            - `timestamp`: the start of the call, in UTC.
            - `prompt_hash`: the SHA-256 of the prompt.
            - `response`: the answer, exactly.
            - `value`: the parser's result as text; missing if it could not read one.
            - `latency_s`: seconds for the last attempt, without waiting.
            - `error`: why there is no answer.
            - `meta`: JSON, with such things as tokens, cost and the model's snapshot.

        Raises
        ------
        ValueError
            Before any call, if an answer was made with another prompt, model, system
            message, setting or parser than it would get now.
        RunStopped
            After too many errors, at the budget, or when the store or the executor
            fails. Its `.frame` is this frame.

        Examples
        --------
        >>> import msapandas as msa
        >>> items = pd.DataFrame({"text": ["Loved it.", "Broke in a day."]})
        >>> design = items.msa.design("Good or bad? {text}", "m", reps=1, order="fixed")
        >>> def backend(prompt, model, row):
        ...     return "Good!" if "Loved" in prompt else "That is bad."
        >>> parser = msa.parse_choice(["bad", "good"])
        >>> design.msa.run(backend, parser, verbose=False)[["response", "value"]]
               response value
        0         Good!  good
        1  That is bad.   bad
        """
        options = Options(
            block=block,
            store=store,
            resume=resume,
            delay=delay,
            verbose=verbose,
            concurrency=concurrency,
            retry_errors=retry_errors,
            retry_cut_off=retry_cut_off,
            reparse=reparse,
            max_consecutive_errors=max_consecutive_errors,
            executor=executor,
            budget=budget,
            batch=batch,
            wait=wait,
        )
        run(self._frame, backend, Parsers(parser, parse_by_prompt), options)
        return cast(Frame, self._frame)

    def cost(
        self,
        backend: Ask | Mapping[Any, Ask],
        *,
        batch: bool = False,
        store: str | os.PathLike[str] | None = None,
    ) -> pd.DataFrame:
        """Estimate what the calls that are not yet made will cost. It makes no call.

        It learns from this frame's answered rows, as after a pilot of 30 calls for each
        model. With none, it goes by the length of the text and by the token limit.

        Parameters
        ----------
        backend
            As for `run`.
        batch
            Use the prices of the provider's batch API, where they are known.
        store
            Also count, and learn from, this frame's calls that the store holds.

        Returns
        -------
        DataFrame
            One row for each `model_id`. Costs are in dollars, and missing where the
            price is unknown.

            - `pending`: the calls that are not yet made.
            - `input_tokens`, `output_tokens`, `cost`: estimates for those calls.
            - `cost_lower`, `cost_upper`: a 95% interval, or before a pilot the
              extremes. With neither a pilot nor a token limit, there is no upper bound.
            - `spent`: what the rows so far were billed.

        Examples
        --------
        >>> import msapandas as msa
        >>> items = pd.DataFrame({"text": ["Loved it."] * 1000})
        >>> design = items.msa.design("Good or bad? {text}", "m")
        >>> backend = msa.backend_openai_compatible(max_tokens=10, prices={"m": (2, 8)})
        >>> design.msa.cost(backend)[["pending", "cost", "cost_upper"]].round(2)
           pending  cost  cost_upper
        0     3000  0.22        0.52
        """
        return forecast(
            self._frame,
            backend,
            batch=true_or_false("batch", batch),
            store=None if store is None else store_at(store),
        )
