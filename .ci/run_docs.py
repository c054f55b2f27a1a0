"""Runs the examples of the README and the manual, each page in a folder of its own.

Blocks marked `sh`, `python`, `r` or `matlab` are run in order. Those marked `bash` are not: they
install, or need files or machines that the project does not have. A block marked `text` right after
one that is run must hold what that prints, apart from the seconds. `--update` writes it there.
"""

import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = ["*.md", "crates/*/README.md", "docs/**/*.md"]
RUNNERS = {
    "sh": ["bash", "-euo", "pipefail", "-c"],
    "python": [sys.executable, "-c"],
    "r": ["Rscript", "-e"],
    "matlab": ["octave", "--no-gui", "--quiet", "--eval"],
}
EXAMPLE = re.compile(
    r"^(```(sh|python|r|matlab)\n(.*?)^```\n)(?:\n```text\n(.*?)^```\n)?", re.S | re.M
)


def timeless(output: str) -> list[str]:
    return [line.rstrip() for line in re.sub(r"\d+\.\d+ s\b", "", output).splitlines()]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links(page: Path) -> None:
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            sys.exit(f"{page.name} links to {path}#{anchor}, which does not exist")


def checked(page: Path, folder: str, example: re.Match[str]) -> str:
    """The example, with what it prints."""
    block, language, code, shown = example.groups()
    line = [*RUNNERS[language], code]
    done = subprocess.run(
        line, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    is_same = shown is None or timeless(shown) == timeless(done.stdout)
    if done.returncode or not (is_same or "--update" in sys.argv):
        sys.exit(f"{page.name}:\n{code}\nprinted:\n{done.stdout}")
    return example[0] if is_same else f"{block}\n```text\n{done.stdout}```\n"


for page in sorted(page for pattern in PAGES for page in ROOT.glob(pattern)):
    check_links(page)
    with tempfile.TemporaryDirectory() as folder:
        for name in ("fixtures", "crates"):
            Path(folder, name).symlink_to(ROOT / name)
        before = page.read_text()
        after = EXAMPLE.sub(partial(checked, page, folder), before)
    if after != before:
        page.write_text(after)
    print(f"{page.relative_to(ROOT)}: ok")
