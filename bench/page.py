"""Times the timeline page beside Porcupine's.

The peer is a program of your own around Porcupine: `PEER MODEL HISTORY PAGE` checks a history
verbosely and writes its visualization to PAGE.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT, SERIATIM, SHARED, duration, print_table, run

CAP_SECONDS = 20
HARD_KEY_VALUE = SHARED / "histories/porcupine/kv/c50-bad.txt"


def row(tool: str, name: str, command: list[str | Path], page: Path) -> list[str]:
    page.unlink(missing_ok=True)
    made = run(command, timeout=CAP_SECONDS, address_space_gigabytes=16)
    if not page.exists():
        return [name, tool, f"none in {duration(made.seconds)}", "", "", ""]
    timing = run(["node", ROOT / "web/tools/time-page.mjs", page], timeout=300).reports()[0]
    frames = timing["frames"]
    slow_frame = duration(statistics.quantiles(frames, n=20)[-1]) if frames else ""
    size = f"{page.stat().st_size / 1e6:.2f} MB"
    return [name, tool, duration(made.seconds), size, duration(timing["open"]), slow_frame]


def rows(peer: Path, folder: Path) -> Iterator[list[str]]:
    page = folder / "page.html"
    cases = [("`kv/c50-bad`", "kv", HARD_KEY_VALUE, True)]
    for operations in (10_000, 1_000_000):
        history = folder / f"{operations}.jsonl"
        arguments = ["--model=register", "--values=5", "--clients=5", f"--ops={operations}"]
        generator = SHARED / "histories/generate.py"
        history.write_text(run([sys.executable, generator, *arguments]).output)
        name = f"{operations:,} register operations"
        cases.append((name, "register", history, operations == 10_000))
    for name, model, history, with_peer in cases:
        ours: list[str | Path] = [SERIATIM, "check", "--model", model, "--html", page, history]
        yield row("Seriatim", name, ours, page)
        if with_peer:
            yield row("Porcupine", name, [peer, model, history, page], page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--porcupine-page", type=Path, required=True, metavar="PEER")
    peer = parser.parse_args().porcupine_page
    header = ["History", "Tool", "Check and write", "Size", "Open", "Drag step, 95th percentile"]
    with tempfile.TemporaryDirectory() as folder:
        print_table("The timeline page", header, rows(peer, Path(folder)))


if __name__ == "__main__":
    main()
