"""A study as a page or a workbook. It arranges what the statistics return."""

from msapandas.report.result import ReportResult

__all__ = ["ReportResult"]
