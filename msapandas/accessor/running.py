"""The `df.msa` methods that make the calls."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, cast

from msapandas.accessor.base import Frame, Methods
from msapandas.backends.base import Ask
from msapandas.parsers import parse_identity
from msapandas.run import Options, run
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
        max_consecutive_errors: int | None = 20,
        executor: Executor | None = None,
    ) -> Frame:
        """Make the calls of this design, and fill in its result columns in place.

        However the run ends, the frame holds every answer that arrived. Interrupt once to stop after the
        calls in flight, or twice to leave at once. In a method chain, give a `store`: it is what survives.

        Parameters
        ----------
        backend
            Who answers: `msa.backend_openai_compatible(...)`, `msa.backend_chatlas(...)`,
            `msa.backend_mock(...)`, or your own `f(prompt, model, row)` that returns text, or a mapping with
            "text" and "meta". Or a mapping from each `model_id` to its backend.
        parser
            What reads a value from an answer: `msa.parse_choice(levels)`, `msa.parse_number()`,
            `msa.parse_json_field(field)`, or your own `f(text)`. The default keeps the text.
        block
            Run only this block, or these blocks.
        store
            A file that gets each row as it arrives: `.parquet`, `.sqlite` (`.sqlite3`, `.db`), or else CSV.
        resume
            Keep the calls that the store or the frame holds, and make only the rest. It is safe with no store
            yet. Without it, finding such a call raises, so that nothing is paid for twice.
        delay
            Seconds between calls. The run is then serial; with `concurrency`, it spaces the starts.
        verbose
            Show a progress bar and a closing line.
        parse_by_prompt
            A mapping from `prompt_id` to the parser that replaces `parser` for it.
        concurrency
            Calls in flight. By default the HTTP backend finds its own level for each model, and any other
            backend is called one at a time, in this thread.
        retry_errors
            With `resume=True`, ask the error rows again.
        max_consecutive_errors
            Stop after this many errors in a row for one model. `None` never stops.
        executor
            Make the calls on this `concurrent.futures.Executor`, such as a process pool or Dask's.

        Returns
        -------
        DataFrame
            This same frame. These columns are missing in rows that were not run:

            - `timestamp`: the start of the call, in UTC.
            - `prompt_hash`: the SHA-256 of the prompt.
            - `response`: the answer, exactly.
            - `value`: the parser's result as text; missing if it could not read the answer.
            - `latency_s`: seconds for the last attempt, without waiting.
            - `error`: why there is no answer.
            - `meta`: JSON, with such things as token usage and the model's snapshot.

        Raises
        ------
        ValueError
            Before any call, if an answer was made with another prompt, model, system message or sampling
            setting than it would get now.
        RunStopped
            After too many errors, or when the store or the executor fails. Its `.frame` is this frame.

        Examples
        --------
        >>> import pandas as pd
        >>> import msapandas as msa
        >>> items = pd.DataFrame({"text": ["Loved it.", "Broke in a day."]})
        >>> design = items.msa.design("Good or bad? {text}", "my-model", reps=1, order="fixed")
        >>> def backend(prompt, model, row):
        ...     return "Good!" if "Loved" in prompt else "That is bad."
        >>> design.msa.run(backend, msa.parse_choice(["bad", "good"]), verbose=False)[["response", "value"]]
               response value
        0         Good!  good
        1  That is bad.   bad
        """
        options = Options(
            block,
            store,
            resume,
            delay,
            verbose,
            concurrency,
            retry_errors,
            max_consecutive_errors,
            executor,
        )
        run(self._frame, backend, Parsers(parser, parse_by_prompt), options)
        return cast(Frame, self._frame)
