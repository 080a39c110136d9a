"""Runs and times commands for the benchmarks, and prints their tables."""

from __future__ import annotations

import json
import math
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SERIATIM = ROOT / "build/release/bin/seriatim"
SHARED = ROOT.parent / "shared"


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    seconds: float
    cpu_seconds: float
    peak_megabytes: float  # Of the largest single process.
    timed_out: bool

    def reports(self) -> list[dict[str, Any]]:
        """The objects that `seriatim --json` printed."""
        return [json.loads(line) for line in self.output.splitlines() if line.startswith("{")]


def run(
    command: Sequence[str | Path],
    *,
    timeout: float = 120,
    one_core: bool = False,
    address_space_gigabytes: float | None = None,
    cwd: Path | None = None,
) -> Run:
    """Runs a command to its end or its time limit; its output includes its standard error."""
    words = [str(word) for word in command]
    if address_space_gigabytes is not None:
        words = ["prlimit", f"--as={int(address_space_gigabytes * 2**30)}", *words]
    if one_core:
        words = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0))), *words]
    with tempfile.TemporaryFile() as output, tempfile.NamedTemporaryFile("r") as usage:
        # A child of this interpreter would report the interpreter's memory as its own peak.
        words = ["time", "--quiet", "--format=%M", f"--output={usage.name}", *words]
        start = time.perf_counter()
        child = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=cwd,
            start_new_session=True,
        )
        timer = threading.Timer(timeout, os.killpg, (child.pid, signal.SIGKILL))
        timer.start()
        _, status, resources = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Run(
            status=child.returncode,
            output=output.read().decode(errors="replace"),
            seconds=seconds,
            cpu_seconds=resources.ru_utime + resources.ru_stime,
            peak_megabytes=int(usage.read() or 0) / 1024,
            timed_out=seconds >= timeout,
        )


def geometric_mean(ratios: Iterable[float]) -> float:
    logarithms = [math.log(ratio) for ratio in ratios]
    return math.exp(sum(logarithms) / len(logarithms))


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def ratio(value: float) -> str:
    return f"{value:,.0f}×" if value >= 20 else f"{value:.1f}×"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, a row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
