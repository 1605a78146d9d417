"""How hard a server may be pressed: calls in flight, their pace, and retries."""
