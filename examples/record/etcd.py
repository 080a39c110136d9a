"""Prints the history of clients that share one key of a real etcd cluster, while members are paused.

    python3 etcd.py [--serializable] | seriatim check --model register -

It needs `etcd` on PATH (Debian's etcd-server), listens on loopback only, and stops all that it starts.
"""

from __future__ import annotations

import argparse
import base64
import contextlib
import http.client
import itertools
import json
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

MEMBERS = 3
READERS_OF_EACH_MEMBER = 3
PAUSES = 9
PAUSE_SECONDS = 0.5
TIMEOUT_SECONDS = 0.2
LOG_LOCK = threading.Lock()


def record(process: int, f: str, value: object, perform: Callable[[], object]) -> None:
    op = {"process": process, "f": f, "input": value, "call": time.monotonic_ns()}
    # A timeout leaves out "return": the operation may still take effect.
    with contextlib.suppress(OSError, http.client.HTTPException):
        op["output"] = perform()
        op["return"] = time.monotonic_ns()
    with LOG_LOCK:
        print(json.dumps(op))


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


@dataclass(frozen=True)
class Member:
    process: subprocess.Popen[bytes]
    port: int

    def request(self, method: str, **fields: object) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)
        with contextlib.closing(connection):
            connection.request(
                "POST", f"/v3/kv/{method}", json.dumps({"key": encoded("x"), **fields})
            )
            response = connection.getresponse()
            if response.status != 200:
                raise http.client.HTTPException(response.read())
            return json.load(response)

    def write(self, value: int) -> None:
        self.request("put", value=encoded(str(value)))

    def read(self, serializable: bool = False) -> int | None:
        found = self.request("range", serializable=serializable).get("kvs")
        return int(base64.b64decode(found[0]["value"])) if found else None

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and self.process.poll() is None:
            with contextlib.suppress(OSError, http.client.HTTPException):
                self.read()
                return
            time.sleep(0.1)
        sys.exit("etcd did not start")


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        ports = [server.getsockname()[1] for server in held]
    return ports


@contextlib.contextmanager
def cluster() -> Iterator[list[Member]]:
    ports = free_ports(2 * MEMBERS)
    urls = [f"http://127.0.0.1:{port}" for port in ports]
    peers = ",".join(f"m{index}={urls[MEMBERS + index]}" for index in range(MEMBERS))
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        members = []
        for index in range(MEMBERS):
            client, peer = urls[index], urls[MEMBERS + index]
            command = ["etcd", f"--name=m{index}", f"--data-dir={folder}/m{index}"]
            command += [f"--listen-client-urls={client}", f"--advertise-client-urls={client}"]
            command += [f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"]
            command += [f"--initial-cluster={peers}"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            members.append(Member(process, ports[index]))
        for member in members:
            member.wait_until_ready()
        yield members


def exercise(members: list[Member], serializable: bool) -> None:
    done = threading.Event()
    values = itertools.count(1)

    def client(process: int, member: Member) -> None:
        while not done.wait(0.02):
            if process < MEMBERS:
                value = next(values)
                record(process, "write", value, partial(member.write, value))
            else:
                record(process, "read", None, partial(member.read, serializable))

    targets = members * (1 + READERS_OF_EACH_MEMBER)
    with ThreadPoolExecutor(len(targets)) as pool:
        clients = pool.map(client, itertools.count(), targets)
        try:
            for member in itertools.islice(itertools.cycle(members), PAUSES):
                member.process.send_signal(signal.SIGSTOP)
                time.sleep(PAUSE_SECONDS)
                member.process.send_signal(signal.SIGCONT)
                time.sleep(TIMEOUT_SECONDS)
        finally:
            done.set()
        list(clients)  # Raises what a client raised.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serializable", action="store_true", help="read without a quorum")
    serializable = parser.parse_args().serializable
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with cluster() as members:
        exercise(members, serializable)


if __name__ == "__main__":
    main()
