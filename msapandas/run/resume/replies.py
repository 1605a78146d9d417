"""Checking a user's function by its replies, as nothing can be known of it sooner."""

from msapandas.backends.function import Function
from msapandas.backends.reply import Reply
from msapandas.run.models import Backends
from msapandas.run.resume.changes import binding_answers
from msapandas.run.resume.differences import WAYS_OUT, Made, differences
from msapandas.run.resume.plan import Plan
from msapandas.schema.meta.fields import SETTINGS, decode


class ReplyCheck:
    """A function that wraps a built-in backend passes on that backend's settings."""

    def __init__(self, plan: Plan, backends: Backends) -> None:
        self._earlier: dict[str, Made] = {}
        self._varying: dict[str, set[str]] = {}
        opaque = {
            name for name, backend in backends.items() if isinstance(backend, Function)
        }
        for answers in binding_answers(plan) if opaque and len(plan.pending) else ():
            kinds = answers.table[["model_id", "settings", "mock"]].drop_duplicates()
            for model_id, settings, mock in kinds.to_numpy():
                if model_id in opaque:
                    self._note(model_id, Made.from_facts(settings, mock))

    def problem(self, model_id: str, reply: Reply) -> ValueError | None:
        """The error to raise, if this answer belongs to another study."""
        if model_id not in self._earlier or not reply.text or reply.failure:
            return None
        now = Made(decode(reply.meta.get(SETTINGS)), reply.meta.get("mock") is True)
        then = self._earlier[model_id]
        ignored = {*then.item_messages, *now.item_messages, *self._varying[model_id]}
        if not now.is_complete:  # What the design sets was checked before any call.
            now = now._replace(settings={})
            then = then._replace(settings={})
        if what := differences(then, now, ignored):
            return ValueError(
                f"This would mix two studies: the first reply for model {model_id!r} "
                f"shows that {what} changed since its earlier calls were answered. "
                f"That reply was kept out of the frame and the store. {WAYS_OUT}"
            )
        return None

    def _note(self, model_id: str, made: Made) -> None:
        """A setting that the function has varied, such as a seed, binds nothing."""
        known = self._earlier.setdefault(model_id, made)
        varying = self._varying.setdefault(model_id, set())
        if made.is_complete and not known.is_complete:
            self._earlier[model_id] = made
        elif made.is_complete:
            names = known.settings.keys() | made.settings.keys()
            varying |= {
                name
                for name in names
                if known.settings.get(name) != made.settings.get(name)
            }
