"""Reading a study: frames in, frames out."""

from msapandas.analysis.gauge.result import GaugeResult

__all__ = ["GaugeResult"]
