"""Making calls through a provider's batch API, so that none is submitted twice.

Each step of a job is noted in the job file before it is taken. `submitting` takes a job
to the provider, `collecting` brings its answers back, and `loop` alternates the two.
"""
