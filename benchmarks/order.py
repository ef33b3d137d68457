"""Orderings beside METIS's and Scotch's, and tiny calls on libmetis beside METIS's own.

It needs Debian's metis, libmetis-dev and scotch. `cheeger score` rates every ordering.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import RELEASE, cheeger, execute, parser, repeated
from inputs import box, components, delaunay, graph_file, hubs, power_law

Peer = tuple[Path, float, float]
"""The file of positions, the seconds without reading and writing, and the peak memory in MB."""


def number_after(label: str, text: str) -> float:
    return float(re.findall(rf"{label}\s+([\d.e+-]+)", text)[0])


def metis(graph: Path, folder: Path) -> Peer:
    (link := folder / "graph").symlink_to(graph)
    text, peak = execute("ndmetis", link)
    return folder / "graph.iperm", number_after("Ordering:", text), peak


def scotch(graph: Path, folder: Path) -> Peer:
    execute("gcv", "-ic", graph, folder / "graph.grf")
    text, peak = execute("gord", "-vt", folder / "graph.grf", folder / "graph.ord")
    pairs = np.loadtxt(folder / "graph.ord", int, skiprows=1)
    np.savetxt(folder / "positions", pairs[np.argsort(pairs[:, 0]), 1], "%d")
    return folder / "positions", number_after("Order", text), peak


def compare(name: str, graph: Path) -> None:
    ours = repeated("order", graph)
    rows = [("cheeger", ours.summary, ours.seconds, ours.peak_mb)]
    for peer in (metis, scotch):
        with tempfile.TemporaryDirectory() as folder:
            positions, seconds, peak = peer(graph, Path(folder))
            rated = cheeger("score", graph, positions, "--ordering").summary
            rows.append((peer.__name__, rated, seconds, peak))
    for tool, rated, seconds, peak in rows:
        cells = f"{rated['factor_nonzeros']:10.3e} nonzeros {rated['factor_flops']:10.3e} flops"
        print(f"{name:18} {tool:8} {cells} {seconds:7.2f} s {peak:5.0f} MB", flush=True)


def tiny_calls() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("tiny_calls.c"), f"{folder}/calls"
        subprocess.check_call(["cc", "-O2", source, "-o", program, "-lmetis"])
        Path(folder, "libmetis.so.5").symlink_to(RELEASE / "libmetis.so")
        ours, theirs = (
            subprocess.check_output(program, env=os.environ | path, text=True).splitlines()
            for path in ({"LD_LIBRARY_PATH": folder}, {})
        )
    for own, other in zip(ours, theirs, strict=True):
        name, vertices, micros = own.split()
        print(f"{name:10} {vertices:>4} vertices {micros:>7} µs, METIS {other.split()[2]:>7} µs")


def main() -> None:
    only = parser(__doc__).parse_args().only
    for make, n in [
        (delaunay, 200_000),
        (delaunay, 2_000_000),
        (box, 200_000),
        (components, 200_000),
        (hubs, 50_000),
        (power_law, 20_000),
    ]:
        if only.search(name := f"{make.__name__} {n}"):
            compare(name, graph_file(make, n))
    if only.search("tiny calls"):
        tiny_calls()


if __name__ == "__main__":
    main()
