"""Characters that a model reads and a person does not see."""

import re
import unicodedata
from collections.abc import Iterator

import regex

# Printable ASCII is most of any skill, and `re` skips it far faster than `regex` does.
CANDIDATE = re.compile(r"[^\t\n -~]+")
PLAIN = b"\t\n" + bytes(range(0x20, 0x7F))
HIDDEN = regex.compile(
    r"""
    [\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]
    (?<! \u3000                                              # the ordinary space of Chinese and Japanese
       | \p{Emoji} [\ufe0e\ufe0f]                            # picks an emoji's style
       | \p{Extended_Pictographic} [\ufe0f\p{Emoji_Modifier}]? \u200d (?=\p{Extended_Pictographic})
       | \r (?=\n)
    )
    """,
    regex.VERBOSE,
)


def find_hidden(text: str) -> Iterator[int]:
    """The position of each hidden character."""
    if text.isascii() and not text.encode().translate(None, PLAIN):
        return
    for run in CANDIDATE.finditer(text):
        start = max(0, run.start() - 1)
        for match in HIDDEN.finditer(text[start : run.end() + 1]):
            if run.start() <= start + match.start() < run.end():
                yield start + match.start()


def is_stray_byte(char: str) -> bool:
    return "\udc80" <= char <= "\udcff"


def code_point(char: str) -> str:
    return f"0x{ord(char) - 0xDC00:02X}" if is_stray_byte(char) else f"U+{ord(char):04X}"


def character_name(char: str) -> str:
    return "a byte that is not UTF-8" if is_stray_byte(char) else unicodedata.name(char, "control character").lower()
