"""The `df.msa` method that plans a study."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, cast

from msapandas.accessor.base import Frame, Methods
from msapandas.design.crossing import design

type Message = Mapping[str, str]
type Prompts = str | Iterable[str] | Mapping[Any, str | Sequence[Message]]
type Models = str | Iterable[str] | Mapping[Any, str]
type Levels = Iterable[Any] | Mapping[Any, Any]


class DesigningMethods(Methods):
    def design(
        self,
        prompts: Prompts,
        models: Models,
        *,
        reps: int = 3,
        blocks: int = 1,
        order: Literal["random", "fixed"] = "random",
        seed: int = 0,
        item_id: Hashable | None = None,
        system: str | None = None,
        vary: Mapping[str, Levels] | None = None,
        settings: Mapping[str, Levels] | None = None,
        rotate: Mapping[Any, str] | None = None,
        screen: bool = False,
    ) -> Frame:
        """Plan one call for each item, prompt, model, level of a factor and replicate.

        This frame holds the items, one a row.

        Parameters
        ----------
        prompts
            A template, a list of them (with ids P1, P2, ...) or a mapping from id to
            template. `{column}` is filled from any item column. Other braces, as in
            JSON, need no escaping. In a mapping, a prompt may be a list of
            `{"role": ..., "content": template}` messages that ends with the user's.
        models
            A model name, a list of them, or a mapping from id to the name that the
            backend is sent.
        reps
            How often each call is repeated.
        blocks
            How many sittings there are. Each holds every call, and is run at its own
            time to catch drift.
        order
            "random" shuffles each block, so that drift can't pass for an effect.
            "fixed" keeps the order item, prompt, model, rep.
        seed
            For the shuffle, and for which calls an item gets with `screen=True`.
        item_id
            The column of unique ids. By default the column `item_id`, or else the
            index. Ids become text.
        system
            A template for the system message. Unless it is filled as "", it overrides
            the backend's. Items with a column `system` need this: "{system}" sends
            that column, and "" does not.
        vary
            For each factor, its wordings: a list, or a mapping from level id. The
            factor is a placeholder in a prompt or in `system`.
        settings
            For each request field, such as `temperature`, its values: a list, or a
            mapping from level id. They override the backend's. None leaves it out.
        rotate
            For each label, the item column shown under it. The columns take turns in
            each position, and a run's `value` names the pick by its label as given.
        screen
            In place of every combination of two-level factors, give each item a
            Plackett-Burman design: 12 calls for 11 factors. At most 47 factors.

        Returns
        -------
        DataFrame
            `block, position, item_id, prompt_id, model_id, rep, prompt, model`, then
            the items' other columns except `text`. One named like a design or result
            column is carried as `item_<name>`. Each factor adds a column that holds
            its level, and the plain ids are then in `base_prompt` and `base_model`.
            At most 50 million rows.

        Examples
        --------
        >>> import pandas as pd
        >>> items = pd.DataFrame({"item_id": ["a"], "text": ["Loved it."]})
        >>> design = items.msa.design(
        ...     "Sentiment of: {text}", ["m1", "m2"], reps=1, order="fixed"
        ... )
        >>> design[["item_id", "prompt_id", "model_id", "rep", "prompt"]]
          item_id prompt_id model_id  rep                   prompt
        0       a        P1       m1    1  Sentiment of: Loved it.
        1       a        P1       m2    1  Sentiment of: Loved it.
        >>> design = items.msa.design(
        ...     "{text}", "m", reps=1, order="fixed", settings={"temperature": [0, 0.8]}
        ... )
        >>> design[["model_id", "base_model", "temperature"]]
                     model_id base_model  temperature
        0    m[temperature=0]          m          0.0
        1  m[temperature=0.8]          m          0.8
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
            system=system,
            vary=vary,
            settings=settings,
            rotate=rotate,
            screen=screen,
        )
        return cast(Frame, calls)
