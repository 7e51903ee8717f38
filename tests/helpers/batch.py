"""Work that spawned processes can import, and a real Dask cluster on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from groundway.core.errors import InputError

TESTS = Path(__file__).parents[1]


@dataclass
class Square:
    """Logs each item that it starts. It can dawdle, refuse an item, or take its process down."""

    log: Path
    pause_s: float = 0.0
    refuses: int | None = None
    dies_at: int | None = None
    dies_once: bool = False

    def __call__(self, number):
        first_time = number == self.dies_at and number not in self.started()
        with self.log.open("a") as file:
            file.write(f"{number}\n")
        if number == self.dies_at and (first_time or not self.dies_once):
            os.kill(os.getpid(), signal.SIGKILL)
        if number == self.refuses:
            raise InputError(f"{number} is refused")
        time.sleep(self.pause_s)
        return number * number

    def started(self):
        return [int(line) for line in self.log.read_text().split()] if self.log.exists() else []


def offline_setting(_):
    return os.environ.get("GROUNDWAY_OFFLINE")


def process_id(_):
    return os.getpid()


def wait_until(condition, timeout_s=120):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


@dataclass
class DaskCluster:
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextmanager
def dask_cluster(folder, worker_count=2):
    from distributed import Client

    path = os.pathsep.join(filter(None, [str(TESTS), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": path, "DASK_TEMPORARY_DIRECTORY": str(folder)}
    environment.pop("GROUNDWAY_OFFLINE", None)  # a batch must bring its own
    contact = folder / "scheduler.json"
    common = [
        "--scheduler-file",
        contact,
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]

    def start(role, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *common, *options]
        return subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)

    scheduler = start("scheduler", "--port", "0")
    workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(worker_count)]
    try:
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(worker_count, timeout=120)
        yield DaskCluster(address, scheduler, workers)
    finally:
        for process in [*workers, scheduler]:
            process.kill()
            process.wait()
