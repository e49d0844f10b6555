"""The fenced blocks of the README and the pages under docs/."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

REPOSITORY = Path(__file__).resolve().parents[1]
_FENCED = re.compile(r"^ *(?P<fence>```+|~~~+)(?P<language>.*)\n(?P<code>(?:.*\n)*?) *(?P=fence)$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    code: str

    def __str__(self) -> str:
        return f"{self.page}:{self.line}"


def _read(page: Path) -> Iterator[Block]:
    text, name = page.read_text(encoding="utf-8"), str(page.relative_to(REPOSITORY))
    for match in _FENCED.finditer(text):
        yield Block(name, text.count("\n", 0, match.start()) + 1, match["language"].strip(), dedent(match["code"]))


BLOCKS = [block for page in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))] for block in _read(page)]


def blocks(language: str, page: str | None = None) -> list[Block]:
    return [block for block in BLOCKS if block.language == language and page in (None, block.page)]


def output_of(program: Block) -> Block:
    """The block of text that comes next on its page."""
    following = BLOCKS[BLOCKS.index(program) + 1]
    assert (following.page, following.language) == (program.page, "text"), f"{program} shows no output"
    return following
