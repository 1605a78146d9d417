"""A design's `prompt` cells, and the digests by which prompts are compared."""

import hashlib
import json


class Prompt(str):
    """A filled template, which knows the digest of that template.

    A run records the digest, so that new items can't join a study under an edited
    template. It is kept in the cell because a design's columns are fixed, and because a
    cell that is edited by hand should lose it.
    """

    __slots__ = ("template",)
    template: str


def template_of(prompt: str) -> str:
    """The digest of its template, or "" if that is unknown."""
    return prompt.template if isinstance(prompt, Prompt) else ""


def prompt_hash(prompt: str) -> str:
    return hashlib.sha256(prompt.encode(errors="surrogatepass")).hexdigest()


def digest(value: object) -> str:
    """A stand-in for something long or private. Stores hold it: never change it."""
    text = json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:12]
