"""Measure how much a language model's answers move between repeats, prompts and models.

Importing this package gives every DataFrame the accessor `df.msa`: start with
`items.msa.design(...)`.
"""

from msapandas.accessor import Frame, MsaAccessor
from msapandas.analysis import (
    CannotAssess,
    CompareResult,
    ConfusionResult,
    DriftResult,
    EffectsResult,
    GaugeResult,
)
from msapandas.backends import (
    backend_anthropic,
    backend_chatlas,
    backend_mock,
    backend_openai_compatible,
)
from msapandas.errors import RunStopped, StoreError
from msapandas.loading import read_runs
from msapandas.parsers import (
    parse_choice,
    parse_fields,
    parse_identity,
    parse_json_field,
    parse_number,
)
from msapandas.report import ReportResult

__version__ = "0.2.0"
__all__ = [
    "CannotAssess",
    "CompareResult",
    "ConfusionResult",
    "DriftResult",
    "EffectsResult",
    "Frame",
    "GaugeResult",
    "MsaAccessor",
    "ReportResult",
    "RunStopped",
    "StoreError",
    "backend_anthropic",
    "backend_chatlas",
    "backend_mock",
    "backend_openai_compatible",
    "parse_choice",
    "parse_fields",
    "parse_identity",
    "parse_json_field",
    "parse_number",
    "read_runs",
]
