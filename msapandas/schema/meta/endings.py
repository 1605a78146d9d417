"""What a reply's `finish_reason` says of its text."""

# Servers keep inventing words for a reply that stopped early, so the good ones are
# listed.
WHOLE = {
    "complete",
    "completed",
    "end",
    "end_turn",
    "endoftext",
    "eos",
    "eos_token",
    "finished",
    "function_call",
    "normal",
    "stop",
    "stop_sequence",
    "success",
    "tool_calls",
    "tool_use",
}
TOKEN_LIMIT = {"length", "max_tokens", "max_output_tokens"}
# With these, the text that came is not the model's answer.
UNUSABLE = ("error", "content_filter", "refusal", "schema_enforcement_failed")


def is_cut_off(ending: object) -> bool:
    """A backend that names no ending is taken at its word."""
    return isinstance(ending, str) and ending != "" and ending.lower() not in WHOLE


def is_unusable(ending: object) -> bool:
    return isinstance(ending, str) and ending.lower().startswith(UNUSABLE)
