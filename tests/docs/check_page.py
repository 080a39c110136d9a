"""Checks that a page of the docs tells the truth. Usage: check_page.py PAGE BUILD-FOLDER

- The `$ ` commands of a console block are run, and must print the lines shown, in order. `…` stands
  for anything, and times are ignored.
- A block after `<!-- from: FILE -->` must be lines of that file, which the build compiles.
- Links must lead somewhere.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"(?:<!-- from: (\S+) -->\s*)?^```(\w*)[^\n]*\n(.*?)^```", re.M | re.S)
TIME = re.compile(r'\([\d.]+ m?s\)|"seconds":[\d.e-]+')


def missing_line(shown, actual):
    """The first shown line that the actual text lacks, if any."""
    remaining = iter(TIME.sub("TIME", line).strip() for line in actual.splitlines())
    for line in shown.splitlines():
        parts = TIME.sub("TIME", line).strip().split("…")
        if parts in ([""], ["", ""], ["// ", ""]):
            continue
        pattern = re.compile(".*".join(map(re.escape, parts)))
        if not any(pattern.fullmatch(candidate) for candidate in remaining):
            return line
    return None


def console_problems(block, folder, build):
    path = os.pathsep.join([str(build / "bin"), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "XDG_CACHE_HOME": str(folder / "cache")}
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        result = subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        if line := missing_line(shown, result.stdout):
            yield f"$ {command}\ndoes not print\n{line}\nbut\n{result.stdout}"
        elif result.returncode not in (0, 1, 3) and not shown.strip():
            yield f"$ {command}\nended with status {result.returncode}\n{result.stdout}"


def problems(page, folder, build):
    text = page.read_text()
    for source, language, block in BLOCK.findall(text):
        if source:
            if line := missing_line(block, (ROOT / source).read_text()):
                yield f"{source} lacks the line\n{line}"
        elif language == "console":
            yield from console_problems(block, folder, build)
        elif language in ("c", "cpp"):
            yield f"this code is from no compiled file:\n{block}"
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        if not (page.parent / target).exists():
            yield f"the link to {target} leads nowhere"


def main():
    page, build = map(Path, sys.argv[1:])
    # Commands run in a likeness of the checkout, so that the files which they write do not stay.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for entry in ("examples", "tests", "include"):
            (folder / entry).symlink_to(ROOT / entry)
        (folder / "build").mkdir()
        (folder / "build/release").symlink_to(build)
        found = list(problems(page, folder, build))
    print("\n\n".join(found))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
