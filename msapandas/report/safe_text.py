"""The user's text, made fit to leave the machine: no key, and no silent cut.

The first defence is to show little: of `meta`, of errors and of the items' columns,
the report reads only what it names. This module is the second, for text that it must
show, such as a prompt.
"""

import re

from msapandas.backends.secrets import HIDDEN, Secrets
from msapandas.schema.text import storable

# The providers' prefixes. The long unbroken run tells a key from a model's name.
KEY_SHAPE = re.compile(
    r"(?:sk-|gsk_|xai-|hf_|AIza|Bearer )[\w-]{0,60}?[A-Za-z0-9]{20}[\w-]*", re.ASCII
)


def without_keys(text: str) -> str:
    """Without the keys in this process's environment, or anything shaped like one."""
    return KEY_SHAPE.sub(_hidden, Secrets().from_error(storable(text)))


def all_without_keys(texts: list[str]) -> list[str]:
    """Keys are rare, so many texts are searched as one, and split only on a find."""
    joined = "\n".join(texts)
    cleaned = without_keys(joined)
    if cleaned == joined:
        return texts
    if len(texts) == 1:
        return [cleaned]
    half = len(texts) // 2
    return all_without_keys(texts[:half]) + all_without_keys(texts[half:])


def cut(text: str, most: int) -> str:
    """At most `most` characters, as Excel counts them: an emoji is two."""
    if 2 * len(text) <= most:
        return text
    units = text.encode("utf-16-le")
    if len(units) <= 2 * most:
        return text
    mark = f"… [cut: {len(text):,} characters in all]"
    return units[: 2 * (most - len(mark))].decode("utf-16-le", "ignore") + mark


def _hidden(match: re.Match[str]) -> str:
    # As in "task-...". To test this in the pattern would make it several times slower.
    is_within_a_word = match.string[match.start() - 1 : match.start()].isalnum()
    return match[0] if is_within_a_word else HIDDEN
