"""Runs clang-tidy on the named files, on every core, with the newest build's flags."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UNDERSTOOD_BY_BOTH_COMPILERS = ("-D", "-I", "-std=", "-mcx16")


def flags_by_file() -> dict[Path, list[str]]:
    databases = ROOT.glob("build/*/compile_commands.json")
    newest = max(databases, key=lambda path: path.stat().st_mtime)
    return {
        Path(entry["file"]).resolve(): [
            word
            for word in shlex.split(entry["command"])
            if word.startswith(UNDERSTOOD_BY_BOTH_COMPILERS)
        ]
        for entry in json.loads(newest.read_text())
    }


def is_clean(file: Path, flags: list[str] | None) -> bool:
    if flags is None:  # The build does not compile it: a test hands it to `seriatim explore`.
        standard = "-std=gnu17" if file.suffix == ".c" else "-std=c++20"
        flags = [standard, *(f"-I{ROOT / folder}" for folder in ("include", "src", "tests"))]
    command = ["clang-tidy-22", "--quiet", str(file), "--", "-w", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    flags = flags_by_file()
    files = [Path(name).resolve() for name in sys.argv[1:]]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: is_clean(file, flags.get(file)), files))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
