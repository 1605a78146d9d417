"""Remove what a model marks as its private reasoning."""

import re

_NAME = (
    r"(?:\w{1,9}[:|])?"
    r"(?:think(?:ing|_\w{1,9})?|thoughts?|reasoning|reflection|analysis|scratchpad)"
)
_OPENING = (
    rf"<{_NAME}>",  # DeepSeek, Qwen, EXAONE; with a prefix, Seed and MiniMax.
    r"\[think\]",  # Magistral.
    r"<\|channel\|>(?:analysis|commentary)",  # gpt-oss.
    r"\A(?-i:analysis(?=[A-Z]))",  # gpt-oss, where the server drops special tokens.
    r"<\|channel>",  # Gemma.
    r"<unused94>",  # MedGemma.
    r"◁think▷|<\|open\|>think<\|sep\|>",  # Kimi.
    r"<\|(?:start_thinking|begin_of_thought|think)\|>",  # Command, OpenThinker.
    r"\Ahere is my thought process:",  # Granite.
)
_CLOSING = (
    rf"</{_NAME}>",
    r"\[/think\]",
    r"<\|channel\|>final(?:[^<]{0,9}<\|constrain\|>\w{0,9})?(?:<\|message\|>)?",
    r"assistantfinal",
    r"<channel\|>",
    r"<unused95>",
    r"◁/think▷|<\|close\|>think<\|sep\|>",
    r"<\|(?:end_thinking|end_of_thought|/think)\|>",
    r"(?P<plain>here is my response:)",
    r"\[begin final response\]",  # Apriel.
)
# The look-ahead spares most characters a trial of every mark.
_MARK = re.compile(
    rf"(?=[<\[◁ah])(?:(?P<opening>{'|'.join(_OPENING)})|{'|'.join(_CLOSING)})",
    re.IGNORECASE,
)
_SPECIAL_TOKEN = re.compile(r"<\|\w{1,30}\|>|</s>|<end_of_turn>|\[END FINAL RESPONSE\]")


def drop_reasoning(text: str) -> str:
    """Drop what lies between marks, before a lone closing one, or after an open one."""
    kept: list[str] = []
    start = 0
    thinking = False
    for mark in _MARK.finditer(text):
        if not thinking and mark["plain"]:
            continue  # Without its opening, it is ordinary English.
        if not thinking and mark["opening"]:
            kept.append(text[start : mark.start()])
        elif not thinking:
            kept.clear()  # The opening mark was in the prompt's template.
        start = mark.end()
        thinking = bool(mark["opening"])
    if not thinking:
        kept.append(text[start:])
    return _SPECIAL_TOKEN.sub("\n", "\n".join(kept))
