"""Boogie's Civl tests, as both benchmarks of `seriatim prove` read them."""

from __future__ import annotations

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

from measure import SERIATIM, SHARED


@dataclass(frozen=True)
class Test:
    files: list[Path]
    libraries: list[str]
    boogie_options: list[str]
    expected: str  # "holds", "violated" or "rejected"

    @property
    def name(self) -> str:
        return self.files[0].name

    @property
    def is_large(self) -> bool:
        return self.files[0].parent.name in ("large-samples", "paxos")


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("boogie", type=Path, help="Boogie 3.5.8's executable")
    parser.add_argument("tests", type=Path, help="the folder Test/civl of Boogie's source")
    parser.add_argument("--seriatim", type=Path, default=SERIATIM)
    parser.add_argument("--shared", type=Path, default=SHARED)
    return parser


def read_tests(arguments: argparse.Namespace) -> list[Test]:
    with (arguments.shared / "civl/boogie-suite.tsv").open() as table:
        return [
            Test(
                [arguments.tests / name for name in row["files"].split()],
                row["libraries"].split(),
                row["other_options"].split(),
                row["expected"],
            )
            for row in csv.DictReader(table, delimiter="\t")
        ]


def our_command(arguments: argparse.Namespace, test: Test, *options: str) -> list[str | Path]:
    libraries = [word for name in test.libraries for word in ("--lib", name)]
    return [arguments.seriatim, "prove", "--json", *options, *libraries, *test.files]


def boogie_command(arguments: argparse.Namespace, test: Test) -> list[str | Path]:
    libraries = [f"-lib:{name}" for name in test.libraries]
    return [arguments.boogie, "-vcsCores:2", *libraries, *test.boogie_options, *test.files]
