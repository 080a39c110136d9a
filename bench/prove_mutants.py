#!/usr/bin/env python3
"""Breaks Boogie's correct Civl tests at random, and lists those that only Seriatim accepts."""

from __future__ import annotations

import dataclasses
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measure import print_table, run
from prove_suite import argument_parser, boogie_command, our_command, read_tests

# For each kind of mutant: patterns, and what may take their place.
MUTATIONS = {
    "flipped comparison": {
        r" == ": [" != "],
        r" != ": [" == "],
        r" <= ": [" < ", " >= "],
        r" < ": [" <= ", " > "],
        r" >= ": [" > ", " <= "],
        r" > ": [" >= ", " < "],
    },
    "dropped yield": {r"^\s*call \w*(Yield|Inv)\w*\([^;|]*;": [""]},
    "dropped invariant": {r"^\s*(preserves|requires|invariant)\b[^;]*;(?=[ \t\r]*$)": [""]},
    "changed mover": {
        r"\batomic(?= action| procedure)": ["left", "right", "both"],
        r"\bleft(?= action| procedure)": ["right", "both"],
        r"\bright(?= action| procedure)": ["left", "both"],
        r"\bboth(?= action| procedure)": ["left", "right", "atomic"],
    },
    "changed step": {r" \+ 1\b": [" - 1"], r":= true": [":= false"], r":= false": [":= true"]},
    "dropped permission": {r"\{:linear(_in)?\}": [""]},
}


def mutants_of(text: str, kind: str) -> Iterator[tuple[int, str]]:
    """Each mutant's line and text."""
    for pattern, replacements in MUTATIONS[kind].items():
        for found in re.finditer(pattern, text, re.MULTILINE):
            for replacement in replacements:
                line = text.count("\n", 0, found.end()) + 1
                yield line, text[: found.start()] + replacement + text[found.end() :]


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--keep", type=Path, help="a folder for the mutants that the two disagree on"
    )
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    tests = [
        test for test in read_tests(arguments) if test.expected == "holds" and not test.is_large
    ]
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in MUTATIONS}
    tried: set[str] = set()
    disputed = []
    with tempfile.TemporaryDirectory() as folder:
        while len(tried) < arguments.count:
            test, kind = chance.choice(tests), chance.choice(list(MUTATIONS))
            original = re.sub(r"//.*", "", test.files[0].read_text(encoding="utf-8-sig"))
            fresh = [mutant for mutant in mutants_of(original, kind) if mutant[1] not in tried]
            if not fresh:
                continue
            line, text = chance.choice(fresh)
            tried.add(text)
            mutant = dataclasses.replace(test, files=[Path(folder) / test.name])
            mutant.files[0].write_text(text)
            options = ["--no-cache", "--assume-termination", "--search-threads=0", "--timeout=3"]
            reports = run(our_command(arguments, mutant, *options)).reports()
            outcome = reports[0]["verdict"] if reports else "crash"
            if outcome == "holds":
                said = run(boogie_command(arguments, mutant), timeout=30).output
                outcome = "both" if re.search(r"verified, 0 errors$", said.strip()) else "disputed"
            counts[kind][outcome] += 1
            if outcome in ("disputed", "crash"):
                disputed.append(f"{outcome}: {test.name}:{line}, {kind}")
                if arguments.keep:
                    (arguments.keep / f"{line}-{test.name}").write_text(text)

    outcomes = ["error", "violated", "unknown", "both", "disputed"]
    print_table(
        "Mutants of Boogie's correct tests",
        ["Mutation", "Mutants", *outcomes[:3], "Both accept", "Only Seriatim accepts"],
        ([kind, row.total(), *(row[name] for name in outcomes)] for kind, row in counts.items()),
    )
    print("", *disputed, sep="\n")
    return 1 if any(row["crash"] for row in counts.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
