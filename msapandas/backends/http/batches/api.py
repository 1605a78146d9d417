"""What a run needs of a batch API, whichever provider's it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from msapandas.backends.failures import Failure
from msapandas.backends.http.backend import HttpBackend
from msapandas.backends.http.batches.client import Client
from msapandas.backends.reply import Reply
from msapandas.backends.request import Request

# Within the limits of OpenAI, Azure, Groq and Anthropic alike.
MAX_CALLS = 50_000
MAX_BYTES = 95_000_000
PAGE = 100
QUEUE_FULL = "token_limit_exceeded"


@dataclass
class Ticket:
    """What is known of one job at its provider. A run notes each step of it on disk."""

    token: str  # Ours. The id of each of its calls starts with it.
    size: int
    file_id: str | None = None
    since: Any = None  # When the provider's newest job was created, before this one.
    id: str | None = None

    def call_id(self, number: int) -> str:
        return f"{self.token}-{number}"

    def number_of(self, call_id: object) -> int | None:
        """None for an id that is not this job's."""
        token, _, number = str(call_id).rpartition("-")
        if token == self.token and number.isdecimal() and int(number) < self.size:
            return int(number)
        return None


class State(NamedTuple):
    has_ended: bool
    done: int  # Calls.
    described: dict[str, Any]  # By the provider.
    problem: str | None = None  # Why the job as a whole failed.


class Result(NamedTuple):
    call_id: object
    reply: Reply


class Search(NamedTuple):
    """For a job whose id was never heard."""

    id: str | None = None
    is_certain: bool = True  # If not, the search must be made again later.


class BatchApi(ABC):
    jobs_path: str
    page_parameter: str

    def __init__(self, backend: HttpBackend, client: Client) -> None:
        self.backend = backend
        self._client = client

    @abstractmethod
    def line(self, call_id: str, request: Request) -> bytes: ...

    def upload(self, ticket: Ticket, lines: list[bytes]) -> str | None:
        """Gives the id of the file, for an API that takes its calls in one."""
        return None

    @abstractmethod
    def create(self, ticket: Ticket, lines: list[bytes], example: Request) -> str:
        """Gives the job's id. From here on its calls are billed."""

    @abstractmethod
    def find(self, ticket: Ticket, others: set[str | None]) -> Search:
        """`others` are the ids of jobs that are known not to be this one."""

    @abstractmethod
    def state(self, ticket: Ticket) -> State: ...

    @abstractmethod
    def results(self, state: State) -> Iterator[Result]:
        """Those of a job that has ended, without the calls that it never made."""

    @abstractmethod
    def delete_prompts(self, ticket: Ticket) -> None: ...

    def newest(self) -> Any:
        """When the provider's latest job was created, by the provider's own clock."""
        page = self._page(limit=1)
        return page["data"][0].get("created_at") if page["data"] else None

    def _jobs_since(self, since: Any) -> Iterator[dict[str, Any]]:
        """Newest first."""
        page = self._page(limit=PAGE)
        while True:
            for job in page["data"]:
                if since is not None and job["created_at"] < since:
                    return
                yield job
            if not page.get("has_more") or not page["data"]:
                return
            page = self._page(
                limit=PAGE, **{self.page_parameter: page["data"][-1]["id"]}
            )

    def _page(self, **parameters: object) -> dict[str, Any]:
        page = self._client.get(self.jobs_path, **parameters)
        if not isinstance(page.get("data"), list):
            raise self._client.error(
                Failure("the reply is no list of jobs", status=404)
            )
        return page

    def _id_in(self, reply: dict[str, Any]) -> str:
        if not isinstance(reply.get("id"), str):
            raise self._client.error(
                Failure(f"the reply has no id: {reply}", maybe_billed=True)
            )
        return str(reply["id"])
