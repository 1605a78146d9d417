"""Reading a study: frames in, frames out."""

from msapandas.analysis.compare.result import CompareResult
from msapandas.analysis.confusion import ConfusionResult
from msapandas.analysis.drift.result import DriftResult
from msapandas.analysis.effects import EffectsResult
from msapandas.analysis.gauge.result import GaugeResult
from msapandas.analysis.grouping import CannotAssess

__all__ = [
    "CannotAssess",
    "CompareResult",
    "ConfusionResult",
    "DriftResult",
    "EffectsResult",
    "GaugeResult",
]
