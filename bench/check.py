"""Measures `seriatim check` beside Porcupine and fastlin, and prints Markdown tables.

Porcupine is a library, so --porcupine names a program of your own around it:

    DRIVER MODEL SECONDS FILE...

MODEL is register, kv, queue, stack, counter or set (kv partitioned by key, set by element). A FILE
is in Seriatim's JSON Lines if it ends in .jsonl, and is otherwise one of Porcupine's own test
histories. For each it prints {"verdict": "holds"|"violated"|"unknown", "seconds": S} on one line,
where S is the time in Porcupine's check alone, which it gives a timeout of SECONDS.

--fastlin names the program that github.com/solarrabbit99/fastlin builds.
"""

from __future__ import annotations

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import ROOT, SERIATIM, SHARED, Run, duration, print_table, ratio, run

HISTORIES = SHARED / "histories"
SEEDS = (1, 2, 3)
# Porcupine is stopped once it has taken this many times as long as Seriatim, or this long.
MOST_TIMES_SLOWER = 200
MOST_SECONDS = 20

Row = Sequence[object]


def generate(arguments: str, path: Path) -> Path:
    with path.open("w") as file:
        command = [sys.executable, str(HISTORIES / "generate.py"), *arguments.split()]
        subprocess.run(command, stdout=file, check=True)
    return path


def repeat(source: Path, times: int, path: Path) -> Path:
    """A register history again and again, each time after a write of the starting value."""
    operations = [json.loads(line) for line in source.open()]
    period = max(op["return"] for op in operations) + 3
    heads = [json.dumps(op).partition('"call"')[0] for op in operations]
    with path.open("w") as file:
        for start in range(0, times * period, period):
            file.write(f'{{"f":"write","key":"k0","call":{start - 1},"return":{start}}}\n')
            file.writelines(
                f'{head}"call":{op["call"] + start},"return":{op["return"] + start}}}\n'
                for head, op in zip(heads, operations, strict=True)
            )
    return path


def check_seconds(result: Run) -> float:
    return sum(float(report["seconds"]) for report in result.reports())


def verdicts(result: Run) -> list[str]:
    return [report["verdict"] for report in result.reports()]


def best_of(times: int, command: Sequence[str | Path]) -> Run:
    return min((run(command, one_core=True) for _ in range(times)), key=check_seconds)


class Benchmarks:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.seriatim: Path = options.seriatim
        self.porcupine: Path = options.porcupine
        self.fastlin: Path = options.fastlin
        self.folder = folder

    def ours(self, model: str | Path, *files: Path) -> list[str | Path]:
        return [self.seriatim, "check", "--json", "--timeout", "60", "--model", model, *files]

    def public(self) -> Iterator[Row]:
        etcd = sorted((HISTORIES / "porcupine/jepsen").glob("*.log"))
        kv = HISTORIES / "porcupine/kv/c50-ok.txt"
        on_etcd = best_of(3, [self.porcupine, "register", "60", *etcd])
        on_kv = best_of(3, [self.porcupine, "kv", "60", kv])
        user_model = self.seriatim.parent.parent / "examples/check_user_model"
        actions = ROOT / "examples/actions/register.civl"
        cases: list[tuple[str, list[str | Path], Run]] = [
            ("102 etcd logs", self.ours("register", *etcd), on_etcd),
            ("The same, a C++ model with no hints", [user_model, *etcd], on_etcd),
            ("The same, a `.civl` model", self.ours(actions, *etcd), on_etcd),
            ("`kv/c50-ok`", self.ours("kv", kv), on_kv),
        ]
        for name, command, theirs in cases:
            ours = best_of(5, command)
            assert verdicts(ours) == verdicts(theirs), name
            mine, peer = check_seconds(ours), check_seconds(theirs)
            yield name, duration(mine), duration(peer), ratio(peer / mine)

    def hard(self) -> Iterator[Row]:
        with (HISTORIES / "hard.tsv").open() as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        paths = [self.folder / f"{seed}.jsonl" for seed in SEEDS]
        for row in rows:
            arguments = row["generate_arguments"]
            with ThreadPoolExecutor() as pool:
                files = list(pool.map(generate, [f"{arguments} --seed {s}" for s in SEEDS], paths))
            model = arguments.split()[1]
            runs = [best_of(2, self.ours(model, file)) for file in files]
            assert all(verdicts(result) == [row["verdict"]] for result in runs), arguments
            lead, finished = min(self.lead(model, *pair) for pair in zip(files, runs, strict=True))
            yield (
                f"`{arguments.removeprefix('--model ')}`",
                row["verdict"],
                duration(max(map(check_seconds, runs))),
                f"{max(result.peak_megabytes for result in runs):.0f} MB",
                ratio(lead) if finished else f"over {ratio(lead)}",
            )

    def lead(self, model: str, file: Path, ours: Run) -> tuple[float, bool]:
        """How many times longer Porcupine took, and whether it had finished by then."""
        limit = min(MOST_SECONDS, MOST_TIMES_SLOWER * check_seconds(ours))
        command: list[str | Path] = [self.porcupine, model, str(limit), file]
        theirs = run(command, one_core=True, address_space_gigabytes=8)
        if verdicts(theirs) == verdicts(ours):
            return check_seconds(theirs) / check_seconds(ours), True
        assert verdicts(theirs) == ["unknown"] or "out of memory" in theirs.output, theirs.output
        return min(limit, theirs.seconds) / check_seconds(ours), False

    def collections(self) -> Iterator[Row]:
        names = {"enqueue": "enq", "dequeue": "deq", "push": "push", "pop": "pop"}
        for model in ("queue", "stack"):
            file = generate(f"--model {model} --clients 20 --ops 1000000", self.folder / "1.jsonl")
            converted = self.folder / "fastlin.log"
            with converted.open("w") as out:
                out.write(f"# {model}\n")
                for op in map(json.loads, file.open()):
                    value = next((v for v in (op["input"], op["output"]) if v is not None), -1)
                    out.write(f"{names[op['f']]} {value} {op['call']} {op['return']}\n")
            ours = best_of(3, self.ours(model, file))
            theirs = min(
                (run([self.fastlin, "-x", converted], one_core=True) for _ in range(2)),
                key=lambda result: result.seconds,
            )
            assert verdicts(ours) == ["holds"] and theirs.output.split() == ["1"]
            yield (
                model,
                f"{duration(ours.seconds)}, {ours.peak_megabytes:.0f} MB",
                f"{duration(theirs.seconds)}, {theirs.peak_megabytes:.0f} MB",
                ratio(theirs.seconds / ours.seconds),
            )

    def growth(self) -> Iterator[Row]:
        part = generate("--model register --values 5 --ops 100000", self.folder / "1.jsonl")
        for millions in (1, 10):
            file = repeat(part, 10 * millions, self.folder / "2.jsonl")
            ours = best_of(3, self.ours("register", file))
            assert verdicts(ours) == ["holds"]
            yield (
                f"{millions}M",
                duration(check_seconds(ours)),
                duration(ours.seconds),
                f"{ours.peak_megabytes:.0f} MB",
            )


TABLES = {
    "public": (
        "Public histories: checking alone, on one core",
        ("Histories", "Seriatim", "Porcupine", "Lead"),
    ),
    "hard": (
        "Hard histories: checking alone, on one core, the worst of three seeds",
        ("Generated with", "Verdict", "Seriatim", "Memory", "Lead over Porcupine"),
    ),
    "collections": (
        "1M operations by 20 clients: the whole process, on one core",
        ("Model", "Seriatim", "fastlin", "Lead"),
    ),
    "growth": ("One register, 5 clients", ("Operations", "Checking", "Whole process", "Memory")),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--porcupine", type=Path, required=True)
    parser.add_argument("--fastlin", type=Path, required=True)
    parser.add_argument("--seriatim", type=Path, default=SERIATIM)
    parser.add_argument("--only", choices=TABLES, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benchmarks = Benchmarks(options, Path(folder))
        for name in options.only or TABLES:
            print_table(*TABLES[name], getattr(benchmarks, name)())


if __name__ == "__main__":
    main()
