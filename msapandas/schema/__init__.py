"""The columns, their types, and what `meta` says. Every other part builds on it."""
