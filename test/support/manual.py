"""The manual's pages and their samples."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def samples(page):
    """Mark, language and text of each. The mark is the comment on the line before, if any."""
    return re.findall(
        r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S
    )


def blocks(page, language, mark=""):
    return [text for *found, text in samples(page) if found == [mark, language]]
