"""The code that the README and the pages under docs/ show."""

import re
from dataclasses import dataclass

from harness import ROOT


@dataclass
class Block:
    code: str
    # The file named by a comment "from FILE" just above it, or "".
    quoted_from: str


def code_blocks(page, language):
    pattern = rf"(?:<!-- from (\S+) -->\n+)?^```{language}\n(.*?)^```"
    found = re.findall(pattern, (ROOT / page).read_text(), re.S | re.M)
    return [Block(code, source) for source, code in found]


def code_with(page, language, text):
    """The one block of the page that contains `text`."""
    [code] = [b.code for b in code_blocks(page, language) if text in b.code]
    return code
