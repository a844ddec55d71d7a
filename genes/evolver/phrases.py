"""Reads the criteria whose meaning is beyond doubt, so that no model has to. Any other is left to the model."""

import re
from typing import NamedTuple

from genes.evolver.state import Kind

LITERAL = re.compile(
    r"""`([^`]+)`|"([^"]+)"|“([^”]+)”|「([^」]+)」|(?<![A-Za-z])'([^']+)'(?![A-Za-z])"""
    r"""|(?<![A-Za-z\d.-])(-?\d+(?:\.\d+)?)(?![A-Za-z\d-]|\.\d)"""
)
# These describe a value without being one: "(content check)", "ISO 8601", "the format `0.00`".
ASIDE = re.compile(r"\([^()]*\)|（[^（）]*）|[A-Z]{2,} \d+|(?:[Ff]ormat|格式为?)\W{0,2}[`\"].*?[`\"]")
MARK = "\0"


def _only(english: str, chinese: str) -> str:
    """A pattern for any run of these words, spaces and punctuation."""
    return rf"(?:\b(?:{'|'.join(english.split())})\b|{'|'.join(chinese.split())}|[\s,.:;()，。：；、（）])*"


FILLER = _only(
    "given for with when on after run running called the a an it its script skill quick test input inputs argument "
    "arguments and text number numbers word string output result answer stdout must should then asked",
    "按 快速测试 步骤 运行 后 给定 输入 参数 为 是 时 当 和 脚本 输出 结果 回答 应该 应 必须 的 中",
)
VERBS = {
    Kind.LACKS: r"(?:does not|doesn't|not|never) (?:contains?|includes?|prints?)|lacks|不包含|不含",
    Kind.CONTAINS: r"contains?|includes?|mentions?|包含|含有",
    Kind.MATCHES: r"match(?:es)?(?: the)?(?: regex| pattern)?|匹配",
    Kind.REFERENCE: r"contains? (?:the output of|what)|包含命令",
    Kind.EQUALS: r"(?:prints?|outputs?|returns?|gives?|is|be|equals?)(?: exactly)?|->|=>|→|输出|返回|等于|为|是",
}
ENDING = _only("the text word number string prints", "的输出")
FORMAT = _only(
    r"skill\.md the a an its file exists and is has have with in valid correct correctly well formed formatted format "
    "frontmatter yaml acceptance checklist including includes contains sections mandatory required all present",
    r"skill\.md frontmatter 文件 存在 且 并 格式 正确 包含 含 验收清单 和 - 有效",
)
SUCCEEDS = re.compile(
    FILLER + r"(?:runs without (?:an )?errors?|succeeds|exits with (?:code )?0|exit code is 0|无报错|退出码为 ?0)\W*",
    re.I,
)


class Phrase(NamedTuple):
    kind: Kind
    inputs: tuple[str, ...] = ()
    expected: str = ""


def read_phrase(criterion: str) -> Phrase | None:
    """Understands "Given `2 3`, prints `5`", "The output contains `ok`", and the same in Chinese."""
    if "skill.md" in criterion.lower() and re.fullmatch(FORMAT, criterion, re.I):
        return Phrase(Kind.FORMAT)
    if SUCCEEDS.fullmatch(criterion):
        return Phrase(Kind.SUCCEEDS)
    shape, values = LITERAL.sub(MARK, criterion), literals(criterion)
    *before, last = shape.split(MARK)
    if not values or not re.fullmatch(ENDING, last, re.I):
        return None
    if not all(re.fullmatch(FILLER, part, re.I) for part in before[:-1]):
        return None
    for kind, verb in VERBS.items():
        if re.fullmatch(rf"{FILLER}(?:{verb}){ENDING}", before[-1], re.I):
            return Phrase(kind, tuple(values[:-1]), values[-1])
    return None


def literals(text: str) -> list[str]:
    """The quoted texts and the numbers."""
    return [match[match.lastindex or 0] for match in LITERAL.finditer(text)]


def stated_values(criterion: str) -> list[str]:
    """The values that a faithful check of `criterion` has to involve."""
    return literals(ASIDE.sub(" ", criterion))
