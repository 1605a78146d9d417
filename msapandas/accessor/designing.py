"""The `df.msa` method that plans a study."""

from collections.abc import Hashable
from typing import Literal, cast

from msapandas.accessor.base import Frame, Methods
from msapandas.design.crossing import Named, design


class DesigningMethods(Methods):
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
        >>> import pandas as pd
        >>> items = pd.DataFrame({"item_id": ["a"], "text": ["Loved it."]})
        >>> design = items.msa.design("Sentiment of: {text}", ["m1", "m2"], reps=1, order="fixed")
        >>> design[["item_id", "prompt_id", "model_id", "rep", "prompt"]]
          item_id prompt_id model_id  rep                   prompt
        0       a        P1       m1    1  Sentiment of: Loved it.
        1       a        P1       m2    1  Sentiment of: Loved it.
        """
        calls = design(
            self._frame,
            prompts,
            models,
            reps=reps,
            blocks=blocks,
            order=order,
            seed=seed,
            item_id=item_id,
        )
        return cast(Frame, calls)
