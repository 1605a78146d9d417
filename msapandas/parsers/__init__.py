"""Parsers: functions from a model's reply to a value, or to ``None`` when in doubt.

`FACTORIES` make parsers, and are easily passed to a run without being called.
"""

from msapandas.parsers.choice import parse_choice
from msapandas.parsers.fields import FACTORIES, parse_fields
from msapandas.parsers.identity import parse_identity
from msapandas.parsers.json_field import parse_json_field
from msapandas.parsers.number import parse_number

__all__ = [
    "FACTORIES",
    "parse_choice",
    "parse_fields",
    "parse_identity",
    "parse_json_field",
    "parse_number",
]
