#!/usr/bin/env python3
"""Times `seriatim prove` beside Boogie, with the Z3 on PATH, and prints Markdown."""

from __future__ import annotations

import argparse
import dataclasses
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Run, duration, print_table, ratio, run
from prove_suite import Test, argument_parser, boogie_command, our_command, read_tests

COLD = ("--no-cache", "--assume-termination")


def disagreement(test: Test, result: Run) -> str | None:
    """Why the verdict is not Boogie's, if it is not."""
    report = result.reports()[0]
    kinds = {finding["kind"] for finding in report["findings"]}
    # To Boogie a missing yield is a type error; here it is an obligation that fails.
    rejected = report["verdict"] == "error" or bool(kinds & {"missing-yield", "mover-type"})
    agrees = rejected if test.expected == "rejected" else report["verdict"] == test.expected
    return None if agrees else f"{test.name} ({', '.join(sorted(kinds)) or 'holds'})"


def compared(name: str, theirs: float, ours: float) -> list[str]:
    return [name, duration(theirs), duration(ours), ratio(theirs / ours)]


def suite(arguments: argparse.Namespace) -> None:
    tests = read_tests(arguments)
    ours = [run(our_command(arguments, test, *COLD)) for test in tests]
    theirs = [run(boogie_command(arguments, test)) for test in tests]
    rows = []
    for is_large, size in ((False, "small"), (True, "large")):
        chosen = [i for i, test in enumerate(tests) if test.is_large == is_large]
        totals = (sum(runs[i].seconds for i in chosen) for runs in (theirs, ours))
        rows.append(compared(f"**{len(chosen)} {size} tests**", *totals))
    rows += [compared(tests[i].name, theirs[i].seconds, ours[i].seconds) for i in chosen]
    print_table("Boogie's Civl tests", ["Work", "Boogie", "Seriatim", "Faster by"], rows)


def verdicts(arguments: argparse.Namespace) -> None:
    tests = read_tests(arguments)
    settings = {"--assume-termination": COLD, "termination proved": ("--no-cache",)}
    if arguments.stability:
        settings |= {f"--seed {seed}": (*COLD, "--seed", str(seed)) for seed in (1, 2)}
        settings["another Z3"] = (*COLD, "--solver", str(arguments.stability))

    def rows() -> Iterator[list[str]]:
        for name, options in settings.items():
            results = (
                disagreement(test, run(our_command(arguments, test, *options))) for test in tests
            )
            others = [result for result in results if result]
            yield [name, f"{len(tests) - len(others)} of {len(tests)}", ", ".join(others)]

    print_table("Verdicts on Boogie's Civl tests", ["Setting", "Same as Boogie", "Others"], rows())


def family(arguments: argparse.Namespace, folder: Path, name: str, size: int) -> Test:
    path = folder / f"{name}-{size}.bpl"
    path.write_text(
        run([sys.executable, arguments.shared / "civl/families.py", name, str(size)]).output
    )
    return Test([path], [], [], "holds")


def families(arguments: argparse.Namespace, folder: Path) -> None:
    def beside_boogie() -> Iterator[list[str]]:
        for name, size in (("quadratic", 200), ("linear", 200), ("disjoint", 100), ("movers", 80)):
            test = family(arguments, folder, name, size)
            ours, theirs = (
                run(our_command(arguments, test, *COLD)),
                run(boogie_command(arguments, test)),
            )
            assert ours.status == 0, ours.output
            megabytes = [f"{result.peak_megabytes:,.0f} MB" for result in (theirs, ours)]
            yield [*compared(f"{name} {size}", theirs.seconds, ours.seconds), *megabytes]

    def growth() -> Iterator[list[str]]:
        for name, sizes in (
            ("quadratic", (50, 100, 200)),
            ("linear", (500, 1000, 2000)),
            ("disjoint", (500, 1000, 2000)),
        ):
            for size in sizes:
                result = run(
                    our_command(arguments, family(arguments, folder, name, size), *COLD, "--stats")
                )
                checks = result.reports()[0]["statistics"]["non-interference"]
                yield [
                    f"{name} {size}",
                    f"{checks['all'] - checks['disjoint']:,}",
                    duration(result.seconds),
                ]

    header = ["Program", "Boogie", "Seriatim", "Faster by", "Boogie's memory", "Seriatim's"]
    print_table("Families of programs", header, beside_boogie())
    print_table(
        "Growth", ["Program", "Non-interference checks on shared variables", "Time"], growth()
    )


def cache(arguments: argparse.Namespace, folder: Path) -> None:
    os.environ["XDG_CACHE_HOME"] = str(folder)
    original = next(test for test in read_tests(arguments) if test.name == "GC.bpl")
    test = dataclasses.replace(original, files=[folder / original.name])
    text = original.files[0].read_text(encoding="utf-8-sig")
    step = "call isEqual := EqRaw(tid, x, y);"
    assert step in text
    edits = {
        "Cold": text,
        "After editing a comment": "// A new first line.\n" + text,
        "After editing one procedure": text.replace(step, "call Yield_Iso(); " + step),
    }
    times = {}
    for name, edited in edits.items():
        test.files[0].write_text(edited)
        result = run(our_command(arguments, test, "--assume-termination"))
        assert result.status == 0, result.output
        times[name] = result.seconds
    rows = (
        [name, duration(seconds), f"1/{times['Cold'] / seconds:.0f}"]
        for name, seconds in times.items()
    )
    print_table("Proving GC.bpl again", ["Run", "Time", "Of a cold run"], rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parts = ["suite", "verdicts", "families", "cache"]
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument(
        "--stability",
        type=Path,
        metavar="Z3",
        help="also check the verdicts with two more seeds, and with this Z3",
    )
    arguments = parser.parse_args()
    chosen = arguments.only or parts
    with tempfile.TemporaryDirectory() as folder:
        if "suite" in chosen:
            suite(arguments)
        if "verdicts" in chosen:
            verdicts(arguments)
        if "families" in chosen:
            families(arguments, Path(folder))
        if "cache" in chosen:
            cache(arguments, Path(folder))


if __name__ == "__main__":
    main()
