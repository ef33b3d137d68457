"""What the benchmarks share: running the command, stopping a peer, and a cache of inputs."""

import argparse
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

# A pinned BLAS kernel would slow the peers. NumPy may have read it already, so start again.
if [
    os.environ.pop(name) for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if name in os.environ
]:
    os.execv(sys.executable, sys.orig_argv)

RELEASE = Path(__file__).parents[1] / "target/release"
BINARY = os.environ.get("CHEEGER", RELEASE / "cheeger")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "cheeger-benchmarks"

METHODS = (
    "auto spectral dirichlet tv mbo ginzburg-landau curvature-flow nmf reaction-diffusion particles"
)

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any]
    peak_mb: float

    @property
    def seconds(self) -> float:
        """The time between reading and writing."""
        return float(self.summary["seconds"]["build"] + self.summary["seconds"]["solve"])


def parser(description: str | None) -> argparse.ArgumentParser:
    """A command line whose `--only` is a compiled pattern."""
    layout = argparse.RawDescriptionHelpFormatter
    arguments = argparse.ArgumentParser(description=description, formatter_class=layout)
    arguments.add_argument("--only", type=re.compile, default="", help="keep the rows that match")
    return arguments


def execute(*words: object, launcher: tuple[object, ...] = ()) -> tuple[str, float]:
    """A command's output and peak memory in MB. Under a launcher, that of the largest rank."""
    with tempfile.NamedTemporaryFile("r") as usage:
        command = [*launcher, "/usr/bin/time", "-a", "-f%M", "-o", usage.name, *words]
        text = subprocess.check_output(list(map(str, command)), text=True)
        return text, max(map(int, usage.read().split())) / 1024


def cheeger(*words: object, launcher: tuple[object, ...] = (), binary: object = BINARY) -> Run:
    text, peak = execute(binary, *words, "--json", "--quiet", launcher=launcher)
    return Run(json.loads(text), peak)


def repeated(*words: object, budget: float = 1.0, phase: str | None = None) -> Run:
    """The fastest of up to five runs that start within the budget."""
    runs, end = [], time.perf_counter() + budget
    while len(runs) < 5 and time.perf_counter() < end:
        runs.append(cheeger(*words))
    return min(runs, key=lambda run: run.summary["seconds"][phase] if phase else run.seconds)


def fastest(call: Callable[[], T], budget: float = 0.3) -> tuple[float, T]:
    """The least time of as many calls as start within the budget, with that call's result."""
    runs, end = [], time.perf_counter() + budget
    while (start := time.perf_counter()) < end:
        result = call()
        runs = [min([*runs, (time.perf_counter() - start, result)], key=lambda run: run[0])]
    return runs[0]


def isolated(call: Callable[[], T], timeout: float) -> T | None:
    """Calls a peer in a child process. None means that it failed or was stopped."""

    def run(sender: Connection) -> None:
        warnings.simplefilter("ignore")
        try:
            sender.send(call())
        except Exception:
            sender.send(None)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=run, args=(sender,))
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(timeout) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


def cached(name: str, make: Callable[[Path], object]) -> Path:
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        make(partial := CACHE / f"partial-{name}")
        partial.rename(path)
    return path
