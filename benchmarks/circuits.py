"""`cheeger partition` on netlists beside Mt-KaHyPar: connectivity, time and peak memory.

It draws circuits of two sizes, with and without a clock. Further hMETIS files may be named.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import cheeger, execute, parser

SIZES = (100_000, 1_000_000)
PRESETS = {"default": "DEFAULT", "best": "QUALITY"}

# In a process of its own, so that the peak memory is its own. It includes Python's 10 MB.
PEER = """
import os, sys, time, mtkahypar
path, k, preset = sys.argv[1:]
runtime = mtkahypar.initialize(len(os.sched_getaffinity(0)))
context = runtime.context_from_preset(getattr(mtkahypar.PresetType, preset))
context.set_partitioning_parameters(int(k), 0.03, mtkahypar.Objective.KM1)
context.logging = False
netlist = runtime.hypergraph_from_file(path, context, mtkahypar.FileFormat.HMETIS)
start = time.perf_counter()
parts = netlist.partition(context)
print(parts.km1(), time.perf_counter() - start)
"""


def write_circuit(path: Path, cells: int, clock: bool) -> Path:
    """Each cell drives a net whose sinks lie at distances with a power law, as by Rent's rule."""
    rng, side = np.random.default_rng(0), round(cells**0.5)
    fanouts = np.minimum(rng.zipf(2.3, cells), 500)
    drivers = np.repeat(np.arange(cells), fanouts)
    steps = (1 + rng.pareto(1.5, len(drivers))) * np.exp(2j * np.pi * rng.random(len(drivers)))
    sinks = (drivers + np.rint(steps.real) + side * np.rint(steps.imag)).astype(np.int64) % cells
    nets = [[cell, *own] for cell, own in enumerate(np.split(sinks, np.cumsum(fanouts)[:-1]))]
    nets += [list(range(0, cells, 3))] * clock
    names = 1 + rng.permutation(cells)
    lines = (" ".join(map(str, np.unique(names[net]))) for net in nets)
    path.write_text(f"{len(nets)} {cells}\n" + "\n".join(lines) + "\n")
    return path


def race(path: Path, k: int, effort: str) -> None:
    ours = cheeger("partition", path, "-k", k, "--objective", "volume", "--effort", effort)
    text, peak = execute(sys.executable, "-c", PEER, path, k, PRESETS[effort])
    connectivity, seconds = map(float, text.split()[-2:])
    own = f"{ours.summary['connectivity']:8.0f} {ours.seconds:8.2f} {ours.peak_mb:6.0f}"
    peer = f"{connectivity:8.0f} {seconds:8.2f} {peak:6.0f}"
    print(f"{path.stem:16} {k:3} {effort:8} {own} | {peer}", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("files", nargs="*", type=Path, help="netlists in hMETIS's format")
    options = arguments.parse_args()

    def circuits(folder: str) -> Iterator[Path]:
        for cells in SIZES:
            for name in (f"plain-{cells}", f"clock-{cells}"):
                if options.only.search(name):
                    yield write_circuit(Path(folder, f"{name}.hgr"), cells, "clock" in name)
        yield from (path for path in options.files if options.only.search(path.name))

    columns = f"{'λ − 1':>8} {'seconds':>8} {'MB':>6}"
    print(f"{'':29} {'cheeger':^24} | {'Mt-KaHyPar':^24}")
    print(f"{'':16} {'k':>3} {'effort':8} {columns} | {columns}")
    with tempfile.TemporaryDirectory() as folder:
        for path in circuits(folder):
            for k in (2, 64):
                for effort in PRESETS:
                    race(path, k, effort)


if __name__ == "__main__":
    main()
