"""The messages of each prompt, as templates, with wordings and rotation put in."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from msapandas.arguments import show, some
from msapandas.design.factors import ROTATION, Factor, Factors
from msapandas.design.templates import Template, literal, parse, placeholder
from msapandas.schema.prompts import digest

ROLES = ["system", "user", "assistant"]
EMPTY = literal("")


class Turn(NamedTuple):
    role: str
    content: Template


class Conversation(NamedTuple):
    """All that one `prompt_id` sends. The last turn is the user's."""

    system: Template  # From `system=`.
    turns: tuple[Turn, ...]

    @property
    def names(self) -> list[str]:
        templates = [self.system, *(turn.content for turn in self.turns)]
        return [name for template in templates for name in template.names]

    def substitute(self, replacements: Mapping[str, Template]) -> "Conversation":
        turns = [Turn(role, text.substitute(replacements)) for role, text in self.turns]
        return Conversation(self.system.substitute(replacements), tuple(turns))

    def digest(self) -> str:
        """Stores record this: never change what goes into it."""
        turns = [[turn.role, turn.content.pieces] for turn in self.turns]
        if self.system != EMPTY:
            turns.insert(0, ["system", self.system.pieces])
        return digest(turns)


class Messages:
    """The prompts, the system message and the wordings, read and checked together."""

    def __init__(
        self,
        prompts: dict[str, Any],
        system: Any,
        factors: Factors,
        columns: Collection[str],
    ) -> None:
        names = dict.fromkeys([*columns, *(factor.name for factor in factors.vary)])
        system_template = _read_system(system, names)
        self._prompts = {
            prompt_id: _read_prompt(prompt_id, given, system_template, names)
            for prompt_id, given in prompts.items()
        }
        self._wordings = {
            factor.name: _read_wordings(factor, names, columns)
            for factor in factors.vary
        }
        self._rotations = _rotations(list(factors.rotate.values()))
        self.has_system = system is not None
        self.has_turns = not all(isinstance(given, str) for given in prompts.values())

        self._check_every_factor_is_used()
        for prompt_id, given in prompts.items():
            self._check_shows_the_item(prompt_id, given, columns)
        self._check_rotated_are_shown(factors.rotate)

    @property
    def columns(self) -> list[str]:
        """The item columns that some message shows."""
        names = [name for prompt in self._prompts.values() for name in prompt.names]
        for wordings in self._wordings.values():
            names += [name for wording in wordings for name in wording.names]
        return [name for name in dict.fromkeys(names) if name not in self._wordings]

    def conversation(self, prompt_id: str, levels: dict[str, int]) -> Conversation:
        """A prompt at one level of each factor. Only item columns are left to fill."""
        chosen = {name: texts[levels[name]] for name, texts in self._wordings.items()}
        conversation = self._prompts[prompt_id].substitute(chosen)
        if levels.get(ROTATION):
            return conversation.substitute(self._rotations[levels[ROTATION]])
        return conversation

    def _check_every_factor_is_used(self) -> None:
        used = {name for prompt in self._prompts.values() for name in prompt.names}
        for name in self._wordings:
            if name not in used:
                raise ValueError(
                    f"vary: the factor {name!r} is unused, so its levels would all "
                    f"make the same call. Put the placeholder {{{name}}} in a prompt "
                    "or in system=, or drop the factor."
                )

    def _check_shows_the_item(
        self, prompt_id: str, given: object, columns: Collection[str]
    ) -> None:
        def always_shows_a_column(name: str) -> bool:
            if name not in self._wordings:
                return True
            return all(wording.names for wording in self._wordings[name])

        names = self._prompts[prompt_id].names
        if not any(map(always_shows_a_column, names)):
            case = " for an item column at some levels of vary=" if names else ""
            raise ValueError(
                f"prompts: {prompt_id!r} has no placeholder{case}, so every item would "
                f"get the same prompt: {show(given)}. Put a column's name in braces; "
                f"the items have {some(columns)}."
            )

    def _check_rotated_are_shown(self, rotate: dict[str, str]) -> None:
        shown = self.columns
        for label, name in rotate.items():
            if name not in shown:
                raise ValueError(
                    f"rotate: no prompt shows the column {name!r}. Put the placeholder "
                    f"{{{name}}} in a prompt, under the label {label!r}, or take it "
                    "out of rotate=."
                )


def _read_system(system: Any, names: Collection[str]) -> Template:
    if system is None and "system" in names:
        raise ValueError(
            "The items have a column named 'system', which may be a system message or "
            "only data. Pass system='{system}' to send it, or system='' not to. Either "
            "way it is carried as 'item_system'."
        )
    if not isinstance(system, str | None):
        raise ValueError(
            f"system={show(system)} won't work: give one template. For several, use "
            "system='{persona}' with vary={'persona': [...]}."
        )
    return parse(system or "", names, "system")


def _read_prompt(
    prompt_id: str, given: Any, system: Template, names: Collection[str]
) -> Conversation:
    source = f"prompts: {prompt_id!r}"
    if isinstance(given, str):
        return Conversation(system, (Turn("user", parse(given, names, source)),))

    turns = tuple(
        _read_turn(message, names, f"{source}, message {number},")
        for number, message in enumerate(given, 1)
    )
    if turns[-1].role != "user":
        raise ValueError(
            f"{source} ends with the role {turns[-1].role!r}. The last message is the "
            "one that the model answers, so its role must be 'user'."
        )
    if any(turn.role == "system" for turn in turns[1:]):
        raise ValueError(
            f"{source} has a system message after its first message. Give one system "
            "message, and put it first or in system=."
        )
    if turns[0].role == "system" and system != EMPTY:
        raise ValueError(
            f"{source} starts with a system message, and system= gives another. Keep "
            "one of them."
        )
    return Conversation(system, turns)


def _read_turn(message: Any, names: Collection[str], source: str) -> Turn:
    if not isinstance(message, Mapping) or set(message) != {"role", "content"}:
        raise ValueError(
            f"{source} is {show(message)}. Give a mapping with just 'role' and "
            "'content', such as {'role': 'user', 'content': 'Label: {text}'}."
        )
    role, content = message["role"], message["content"]
    if role not in ROLES:
        raise ValueError(f"{source} has the role {show(role)}. Use {some(ROLES)}.")
    if not isinstance(content, str) or not content:
        raise ValueError(
            f"{source} has the content {show(content)}. Give a string that is not "
            "empty."
        )
    return Turn(role, parse(content, names, source))


def _read_wordings(
    factor: Factor, names: Collection[str], columns: Collection[str]
) -> list[Template]:
    wordings = []
    for level_id, text in zip(factor.ids, factor.values, strict=True):
        source = f"vary[{factor.name!r}]: the level {level_id!r}"
        wording = parse(text, names, source)
        if nested := [name for name in wording.names if name not in columns]:
            raise ValueError(
                f"{source} has the placeholder {{{nested[0]}}}, which is a factor. A "
                "wording may hold item columns only: put the factor in the prompt."
            )
        wordings.append(wording)
    return wordings


def _rotations(columns: list[str]) -> list[dict[str, Template]]:
    """For each rotation, the placeholder that takes the place of each column."""
    return [
        dict(zip(columns, map(placeholder, rotated(columns, turn)), strict=True))
        for turn in range(len(columns))
    ]


def rotated(options: list[str], rotation: int) -> list[str]:
    """The options as they are shown: in rotation 1, the second comes first."""
    return options[rotation:] + options[:rotation]
