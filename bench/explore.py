"""Times `seriatim explore` beside GenMC and DSCheck, and measures how it scales.

Usage: explore.py [--genmc PATH] [--dscheck PATH] [--seriatim PATH]

The DSCheck executable is its Michael-Scott test. It takes the number of items, and prints the
seconds that the exploration took on its last line.
"""

from __future__ import annotations

import argparse
import csv
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT, SERIATIM, SHARED, Run, duration, geometric_mean, print_table, ratio, run

CLASSICS = SHARED / "explore/classics"
PROGRAMS = ROOT / "bench/explore"


class Explorer:
    def __init__(self, seriatim: Path, folder: Path) -> None:
        self.seriatim = seriatim
        self.program = folder / "program"

    def build(self, source: Path, *flags: str) -> None:
        wrapper = self.seriatim.with_name(
            "seriatim-cc" if source.suffix == ".c" else "seriatim-c++"
        )
        subprocess.run([wrapper, "-O1", source, "-o", self.program, *flags], check=True)

    def explore(self, *words: str, jobs: int = 1, repeats: int = 1) -> Run:
        command: list[str | Path] = [self.seriatim, "explore", "--json", "--jobs", str(jobs)]
        command += [self.program, *words]
        best = min((run(command, one_core=jobs == 1) for _ in range(repeats)), key=seconds_of)
        if best.status != 0:
            raise SystemExit(best.output)
        return best


def seconds_of(result: Run) -> float:
    return float(result.reports()[0]["seconds"])


def executions_of(result: Run) -> str:
    return f"{result.reports()[0]['executions']:,}"


def beside_genmc(explorer: Explorer, genmc: Path) -> Iterator[list[str]]:
    def run_genmc(file: str, defines: str) -> Run:
        options = ["-rc11", "-disable-sr", "-disable-estimation"]
        result = run([genmc, *options, "--", *defines.split(), CLASSICS / file], one_core=True)
        if result.status != 0:
            raise SystemExit(result.output)
        return result

    with (CLASSICS / "counts.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    small = {row["file"]: row["defines"] for row in rows if row["size"] == "small"}
    ratios = []
    for row in (row for row in rows if row["size"] == "large"):
        # GenMC's start-up is what it takes on the same program at its small size.
        start_up = min(run_genmc(row["file"], small[row["file"]]).seconds for _ in range(2))
        theirs = run_genmc(row["file"], row["defines"])
        explorer.build(CLASSICS / row["file"], *row["defines"].split())
        ours = explorer.explore(repeats=3)
        ratios.append((theirs.seconds - start_up) / seconds_of(ours))
        yield [
            f"{Path(row['file']).stem} {row['defines'].replace('-D', '')}",
            f"{int(theirs.output.split('executions explored:')[1].split()[0]):,}",
            executions_of(ours),
            duration(theirs.seconds - start_up),
            duration(seconds_of(ours)),
            ratio(ratios[-1]),
            f"{theirs.peak_megabytes:.0f} MB",
            f"{ours.peak_megabytes:.0f} MB",
        ]
    yield ["Geometric mean", "", "", "", "", ratio(geometric_mean(ratios)), "", ""]


def beside_dscheck(explorer: Explorer, dscheck: Path) -> Iterator[list[str]]:
    explorer.build(PROGRAMS / "queue.cpp")
    for items in map(str, range(4, 11)):
        theirs = float(run([dscheck, items], one_core=True).output.split()[-1])
        ours = explorer.explore("--memory-model", "sc", "--", items, repeats=3)
        seconds = seconds_of(ours)
        yield [
            items,
            executions_of(ours),
            duration(theirs),
            duration(seconds),
            ratio(theirs / seconds),
        ]


def scaling(explorer: Explorer) -> Iterator[list[str]]:
    def row(name: str, jobs: int = 1) -> list[str]:
        result = explorer.explore(jobs=jobs)
        return [
            name,
            str(jobs),
            executions_of(result),
            duration(seconds_of(result)),
            f"{result.peak_megabytes:.1f} MB",
        ]

    for readers in (13, 17, 20, 24):
        explorer.build(CLASSICS / "readers.c", f"-DN={readers}")
        yield row(f"readers N={readers}")
    explorer.build(CLASSICS / "lastzero.c", "-DN=22")
    yield from (row("lastzero N=22", jobs) for jobs in (1, 2))
    for megabytes in (0, 100):
        explorer.build(PROGRAMS / "table.c", "-DN=9", f"-DMEGABYTES={megabytes}")
        yield row(f"a table of {megabytes} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genmc", type=Path)
    parser.add_argument("--dscheck", type=Path)
    parser.add_argument("--seriatim", type=Path, default=SERIATIM)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        explorer = Explorer(arguments.seriatim.resolve(), Path(folder))
        if arguments.genmc:
            header = [
                "Program",
                "GenMC's executions",
                "Seriatim's",
                "GenMC",
                "Seriatim",
                "Speed-up",
                "GenMC's memory",
                "Seriatim's",
            ]
            print_table(
                "explore beside GenMC: RC11, one core",
                header,
                beside_genmc(explorer, arguments.genmc),
            )
        if arguments.dscheck:
            header = ["Items", "Executions", "DSCheck", "Seriatim", "Speed-up"]
            title = "explore beside DSCheck: a Michael-Scott queue under SC, one core"
            print_table(title, header, beside_dscheck(explorer, arguments.dscheck))
        header = ["Program", "Jobs", "Executions", "Time", "Memory of the largest process"]
        print_table("explore at scale", header, scaling(explorer))


if __name__ == "__main__":
    main()
