"""The bill: what has been spent, what the rest will cost, and the cap."""
