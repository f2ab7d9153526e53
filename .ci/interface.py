"""Prints the public Rust interface, an item a line, from the pages that `cargo doc` has written."""

import html
import re
import sys
from collections.abc import Iterator
from pathlib import Path

DECLARATION = re.compile(r'<pre class="rust item-decl">(.*?)</pre>', re.DOTALL)
HEADER = re.compile(r'<h[34] class="code-header">(.*?)</h[34]>', re.DOTALL)
PROMISED_HEADER = re.compile(r"pub |impl(?! Structural).* for ")
# The others come and go with the compiler.
PROMISED_MARKER = re.compile(r" (Send|Sync) for ")


def plain(markup: str) -> str:
    markup = re.sub(r"<summary.*?</summary>|<a[^>]*data-notable-ty.*?</a>", "", markup)
    text = html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</?div[^>]*>", " ", markup)))
    return re.sub(r",? \)", ")", " ".join(text.split()).replace("( ", "("))


def items(page: str) -> Iterator[str]:
    yield from map(plain, DECLARATION.findall(page))
    own, _, markers = page.partition('id="blanket-impl')[0].partition('id="synthetic-impl')
    headers = set(map(plain, HEADER.findall(own)))
    yield from sorted(filter(PROMISED_HEADER.match, headers))
    yield from filter(PROMISED_MARKER.search, map(plain, HEADER.findall(markers)))


def main(folder: Path) -> None:
    for path in sorted(folder.glob("*.*.html"), key=lambda path: path.name.split(".")[1]):
        name = path.name.split(".")[1]
        for item in items(path.read_text(encoding="utf-8")):
            print(f"{name}: {item}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
