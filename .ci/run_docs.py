"""Runs the examples of the README and the manual, each page in a folder of its own.

Blocks marked `sh`, `python`, `r` or `matlab` are run in order. Those marked `bash` are not: they
install, or need files or machines that the project does not have.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RUNNERS = {
    "sh": ["bash", "-euo", "pipefail", "-c"],
    "python": [sys.executable, "-c"],
    "r": ["Rscript", "-e"],
    "matlab": ["octave", "--no-gui", "--quiet", "--eval"],
}

for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
    text = page.read_text()
    for link in re.findall(r"\]\(([^)#:]+)[)#]", text):
        if not (page.parent / link).exists():
            sys.exit(f"{page.name} links to {link}, which does not exist")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("fixtures", "crates"):
            Path(folder, name).symlink_to(ROOT / name)
        for language, code in re.findall(r"^```(sh|python|r|matlab)\n(.*?)^```", text, re.S | re.M):
            done = subprocess.run(
                [*RUNNERS[language], code], cwd=folder, capture_output=True, text=True
            )
            if done.returncode:
                sys.exit(f"{page.name}:\n{code}\n{done.stderr}")
    print(f"{page.name}: ok")
