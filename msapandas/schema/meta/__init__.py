"""The `meta` column, a JSON object as text. Nothing else reads or writes that text."""
