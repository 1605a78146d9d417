"""`df.msa`: signatures and docstrings, no logic."""

import os
from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, Literal, cast

import pandas as pd

from msapandas.accessor.reading import ReadingMethods
from msapandas.backends.base import Ask
from msapandas.design import Named, design
from msapandas.parsers import parse_identity
from msapandas.run import Options, run
from msapandas.values import Parser, Parsers, parse

if TYPE_CHECKING:

    class Frame(pd.DataFrame):
        """A plain DataFrame. Declared so that editors and type checkers know its `msa`."""

        @property
        def msa(self) -> "MsaAccessor": ...

else:
    Frame = pd.DataFrame


@pd.api.extensions.register_dataframe_accessor("msa")
class MsaAccessor(ReadingMethods):
    """Plan a study with `design`, make its calls with `run`, and read the results with the rest."""

    def design(
        self,
        prompts: Named,
        models: Named,
        *,
        reps: int = 3,
        blocks: int = 1,
        order: Literal["random", "fixed"] = "random",
        seed: int = 0,
        item_id: Hashable | None = None,
    ) -> Frame:
        """Plan one call for each item, prompt, model and replicate. This frame holds the items, one a row.

        Parameters
        ----------
        prompts
            A template, a list of them (with ids P1, P2, ...) or a mapping from id to template.
            `{column}` is filled from any item column. Other braces, as in JSON, need no escaping.
        models
            A model name, a list of them, or a mapping from id to the name that the backend is sent.
        reps
            How often each call is repeated.
        blocks
            How many sittings there are. Each is the full crossing, to be run at its own time to catch drift.
        order
            "random" shuffles each block, so that drift can't pass for an effect. "fixed" keeps the order
            item, prompt, model, rep.
        seed
            For the shuffle.
        item_id
            The column of unique ids. By default the column `item_id`, or else the index. Ids become text.

        Returns
        -------
        DataFrame
            `block, position, item_id, prompt_id, model_id, rep, prompt, model`, then the items' other columns
            except `text`. One named like a design or result column is carried as `item_<name>`.
            At most 50 million rows.

        Examples
        --------
        >>> items = pd.DataFrame({"item_id": ["a"], "text": ["Loved it."]})
        >>> design = items.msa.design("Sentiment of: {text}", ["m1", "m2"], reps=1, order="fixed")
        >>> design[["item_id", "prompt_id", "model_id", "rep", "prompt"]]
          item_id prompt_id model_id  rep                   prompt
        0       a        P1       m1    1  Sentiment of: Loved it.
        1       a        P1       m2    1  Sentiment of: Loved it.
        """
        calls = design(
            self._frame, prompts, models, reps=reps, blocks=blocks, order=order, seed=seed, item_id=item_id
        )
        return cast(Frame, calls)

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
            block, store, resume, delay, verbose, concurrency, retry_errors, max_consecutive_errors, executor
        )
        run(self._frame, backend, Parsers(parser, parse_by_prompt), options)
        return cast(Frame, self._frame)

    def parse(self, parser: Parser, *, parse_by_prompt: Mapping[str, Parser] | None = None) -> Frame:
        """Return a copy with `value` read again from `response`. No call is made, and no store is written.

        Each distinct response is read once. `parser` and `parse_by_prompt` are as in `run`.

        Examples
        --------
        >>> import msapandas as msa
        >>> pd.DataFrame({"response": ["4 out of 5", "No idea."]}).msa.parse(msa.parse_number())
             response value
        0  4 out of 5     4
        1    No idea.  <NA>
        """
        return cast(Frame, parse(self._frame, Parsers(parser, parse_by_prompt)))
