"""From items to one row for each call."""
