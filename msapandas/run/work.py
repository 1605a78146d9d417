"""What live calls and batches both work with."""

from typing import NamedTuple

from msapandas.backends.stop import Stop
from msapandas.run.attempts import AttemptMaker
from msapandas.run.models import Backends
from msapandas.run.money.budget import Budget
from msapandas.run.options import Options
from msapandas.run.resume.plan import Plan


class Work(NamedTuple):
    plan: Plan
    backends: Backends
    maker: AttemptMaker
    budget: Budget
    options: Options
    stop: Stop
