"""Measures every published figure, and writes the tables into docs/benchmarks.md.

Run it on a quiet machine, after scripts/test. Each script that it calls says, under --help, what its
peers must be.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
from pathlib import Path

from measure import ROOT

PAGE = ROOT / "docs/benchmarks.md"
# For each part of the page, a script and its arguments. Braces stand for an option of this script.
PARTS = {
    "check": "check.py --porcupine {porcupine} --fastlin {fastlin}",
    "page": "page.py --porcupine-page {porcupine_page}",
    "explore": "explore.py --genmc {genmc} --dscheck {dscheck}",
    "explore-suite": "explore_suite.py {genmc_source}",
    "prove": "prove.py {boogie} {boogie_tests} --only suite --only families --only cache",
    "prove-verdicts": "prove.py {boogie} {boogie_tests} --only verdicts --stability {other_z3}",
    "prove-mutants": "prove_mutants.py {boogie} {boogie_tests}",
}


def peers_of(command: str) -> list[str]:
    return re.findall(r"\{(\w+)\}", command)


def option_of(peer: str) -> str:
    return "--" + peer.replace("_", "-")


def regenerate(part: str, peers: dict[str, Path]) -> None:
    script, *words = (word.format(**peers) for word in PARTS[part].split())
    command = [sys.executable, str(ROOT / "bench" / script), *words]
    tables = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    print(tables, flush=True)
    before, start, rest = PAGE.read_text().partition(f"<!-- {part} -->\n")
    _, end, after = rest.partition("<!-- end -->\n")
    PAGE.write_text(f"{before}{start}{tables}\n\n{end}{after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for peer in dict.fromkeys(peers_of(" ".join(PARTS.values()))):
        parser.add_argument(option_of(peer), type=Path, metavar="PATH")
    parser.add_argument("--only", choices=PARTS, action="append")
    arguments = vars(parser.parse_args())
    parts = arguments.pop("only") or PARTS
    for peer in peers_of(" ".join(PARTS[part] for part in parts)):
        if arguments[peer] is None:
            parser.error(f"{option_of(peer)} is needed")
    for part in parts:
        regenerate(part, arguments)


if __name__ == "__main__":
    main()
