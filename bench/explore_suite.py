"""Runs GenMC's own tests: the correct ones must give its counts, and the wrong ones a finding.

Usage: explore_suite.py GENMC-CHECKOUT [--seriatim PATH] [--only TEXT]
"""

from __future__ import annotations

import argparse
import csv
from pathlib import Path
from typing import Any

from measure import ROOT, SERIATIM, SHARED, print_table, run

SHIM = ROOT / "bench/explore"
# The other folders are about file systems, the Linux kernel's model and GenMC's own annotations.
PLAIN_C_FOLDERS = ("barriers", "infr", "liveness", "locking", "memory", "racy", "safety", "saver")


def explore(
    seriatim: Path, checkout: Path, file: Path, options: list[str], flags: list[str]
) -> dict[str, Any]:
    # GenMC never fails a weak compare-exchange spuriously.
    command = [
        str(seriatim),
        "explore",
        "--json",
        "--jobs",
        "1",
        "--timeout",
        "30",
        "--no-spurious",
    ]
    shim = ["-w", f"-I{SHIM}", "-include", "genmc.h"]
    return run([*command, *options, file, "--", *shim, *flags], cwd=checkout).reports()[0]


def kind_of(report: dict[str, Any]) -> str:
    return str(report["findings"][0]["kind"]) if report["findings"] else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--seriatim", type=Path, default=SERIATIM)
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    seriatim, checkout = arguments.seriatim.resolve(), arguments.checkout

    with (SHARED / "explore/genmc-suite.tsv").open() as table:
        rows = [
            row for row in csv.DictReader(table, delimiter="\t") if arguments.only in row["file"]
        ]
    differences = []
    for row in rows:
        options = ["--suppress", "*"] if row["races"] == "ignore" else []
        # GenMC counts the plain accesses that race, so the optimiser must not remove them.
        flags = row["cflags"].split() + (["-O0"] if options else [])
        report = explore(seriatim, checkout, Path(row["file"]), options, flags)
        count, expected = report.get("executions"), int(row["rc11_executions"])
        if count != expected or report["verdict"] != ("holds" if expected else "unknown"):
            differences.append([row["file"], expected, count, report["verdict"], kind_of(report)])
    title = f"GenMC's correct tests: {len(rows) - len(differences)} of {len(rows)} give its count"
    print_table(title, ["Test", "GenMC", "Seriatim", "Verdict", "Finding"], differences)

    files = [
        file.relative_to(checkout)
        for folder in PLAIN_C_FOLDERS
        for file in sorted(checkout.glob(f"tests/wrong/{folder}/*/variants/*.c"))
        if arguments.only in str(file)
    ]
    reports = [(file, explore(seriatim, checkout, file, [], ["-O0"])) for file in files]
    missed = [
        [file, report["verdict"], kind_of(report)]
        for file, report in reports
        if report["verdict"] != "violated"
    ]
    title = f"GenMC's wrong tests: {len(files) - len(missed)} of {len(files)} are reported"
    print_table(title, ["Test", "Verdict", "Finding"], missed)


if __name__ == "__main__":
    main()
