"""Times whole processes, and prints rows of a Markdown table."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,} MB"


def timed(*arguments: object, workspace: Path | None = None) -> Timing:
    """Runs `python -m ...`, sampling its memory as it goes."""
    environment = os.environ | {
        "DBE_WORKSPACE": str(workspace),
        "RUNTIME__DLTHUB_TELEMETRY": "false",
    }
    # This process has imported the product, whose thread setting must not slow a peer.
    environment.pop("POLARS_MAX_THREADS", None)
    environment.pop("DBE_DATABASE_URL", None)
    began, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        watched = psutil.Process(process.pid)
        while True:
            with suppress(psutil.Error):
                peak = max(peak, watched.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                _, errors = process.communicate(timeout=0.02)
                break
    if process.returncode:
        sys.exit(errors.decode()[-2_000:])
    return Timing(time.perf_counter() - began, peak >> 20)


def dbe(workspace: Path, *arguments: object) -> Timing:
    return timed("dbe_atlas", *arguments, workspace=workspace)


def median(timings: Iterable[Timing]) -> Timing:
    """The middle time, with the most memory that any run took."""
    ordered = sorted(timings)
    return Timing(ordered[len(ordered) // 2].seconds, max(one.megabytes for one in ordered))


def report(
    work: str, ours: Timing | float, peer_name: str = "", peer: Timing | None = None
) -> None:
    shown = ours if isinstance(ours, Timing) else f"{ours:.2f} s"
    versus = (
        f"{peer_name}: {peer} | {peer.seconds / ours.seconds:.2f}x"
        if peer and isinstance(ours, Timing)
        else " | "
    )
    print(f"| {work} | {shown} | {versus} |", flush=True)
