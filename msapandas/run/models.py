"""Which backend answers for each model."""

from collections.abc import Mapping
from typing import Any

from msapandas.arguments import function, some
from msapandas.backends import FACTORIES
from msapandas.backends.function import as_backend
from msapandas.backends.protocol import Backend
from msapandas.run.calls import calls_at
from msapandas.run.resume.plan import Plan
from msapandas.schema.columns import REQUEST_SETTINGS
from msapandas.schema.groups import first_places, group_codes
from msapandas.schema.ids import as_id, id_among

type Backends = Mapping[str, Backend]  # By model_id.


def assign_backends(given: Any, plan: Plan) -> Backends:
    """Raises if a model has none, or one that can't make its calls."""
    if isinstance(given, Mapping):
        backends = _from_mapping(given, list(plan.models))
    else:
        backends = dict.fromkeys(plan.models, _adapted("backend", given))

    kinds = group_codes(
        plan.frame, plan.frame.columns.intersection(["model_id", REQUEST_SETTINGS])
    )
    selected = plan.selected.nonzero()[0]
    examples = calls_at(plan, selected[first_places(kinds[selected])])
    requests = [call.request for call in examples]
    for backend, model_ids in models_by_backend(backends).items():
        backend.check(
            [request for request in requests if request.model_id in model_ids]
        )
    return backends


def models_by_backend(backends: Backends) -> dict[Backend, set[str]]:
    served: dict[Backend, set[str]] = {}
    for model_id, backend in backends.items():
        served.setdefault(backend, set()).add(model_id)
    return served


def _from_mapping(given: Mapping[Any, Any], model_ids: list[str]) -> Backends:
    by_id = {as_id(name): value for name, value in given.items()}
    names = {model_id: id_among(model_id, by_id) or "" for model_id in model_ids}
    if absent := [model_id for model_id, name in names.items() if not name]:
        raise ValueError(
            f"backend has no entry for the model_id {some(absent)}; it has "
            f"[{some(by_id)}]. Add one, or pass a single backend for all models."
        )
    adapted = {
        name: _adapted(f"backend[{name!r}]", by_id[name]) for name in names.values()
    }
    return {model_id: adapted[name] for model_id, name in names.items()}


def _adapted(argument: str, given: Any) -> Backend:
    return as_backend(function(argument, given, ("prompt", "model", "row"), FACTORIES))
