"""Time each reader beside an independent one, on generated files of 50 MB or more.

Needs NumPy, SciPy, pandas, igraph, NetworkX, meshio and GNU time. Our time is the `read` phase,
which includes building the graph; peak memory is that of the whole process on both sides.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

BINARY = Path(__file__).parents[1] / "target/release/cheeger"
PATIENCE = 15  # seconds after which a peer is stopped
MESHIO = ("meshio", "meshio.read(path)")
IGRAPH = ("igraph", "igraph.read(path)")
# The extension, what to generate, and the peer's module and call.
FORMATS = [
    (
        "graph",
        "grid --rows 1400",
        ("numpy", "[numpy.fromstring(r, int, sep=' ') for r in open(path)]"),
    ),
    ("mtx", "grid --rows 1400", ("scipy.io", "scipy.io.mmread(path).tocsr()")),
    ("edges", "grid --rows 1400", ("igraph", "igraph.Graph.Read_Edgelist(path)")),
    ("csv", "grid --rows 1400", ("pandas", "pandas.read_csv(path)")),
    ("npz", "grid --rows 1000", ("scipy.sparse", "scipy.sparse.load_npz(path)")),
    ("net", "grid --rows 1100", IGRAPH),
    ("gml", "grid --rows 700", IGRAPH),
    ("graphml", "grid --rows 550", IGRAPH),
    ("gexf", "grid --rows 520", ("networkx", "networkx.read_gexf(path)")),
    ("obj", "sphere -n 520000", MESHIO),
    ("off", "sphere -n 520000", MESHIO),
    ("ply", "sphere -n 1100000", MESHIO),
    ("stl", "sphere -n 520000", MESHIO),
]


def measure(*command: object) -> tuple[str, float]:
    """Give a command's output, which is empty if it was stopped, and its peak memory in MB."""
    words = ["/usr/bin/time", "-qf%M", "timeout", str(PATIENCE), *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 124):
        sys.exit(done.stderr)
    return done.stdout, int(done.stderr.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the formats whose extension holds this")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/cheeger-benchmarks")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    for extension, kind, (module, call) in FORMATS:
        if args.only not in extension:
            continue
        path = args.cache / f"reader.{extension}"
        if not path.exists():
            measure(BINARY, "generate", *kind.split(), "-o", path)
        summary, our_peak = measure(BINARY, "convert", path, "/dev/null", "--json")
        ours = json.loads(summary)["seconds"]["read"]
        script = f"import time, {module}; path = {str(path)!r}; t = time.time(); {call}"
        seconds, peak = measure(sys.executable, "-c", f"{script}; print(time.time() - t)")
        theirs = float(seconds.split()[-1]) if seconds else PATIENCE
        print(
            f"{extension:8} {path.stat().st_size / 1e6:4.0f} MB  {ours:5.2f} s {our_peak:4.0f} MB"
            f"  {module:12} {' ' if seconds else '>'}{theirs:5.2f} s {peak:5.0f} MB"
            f"  {theirs / ours:5.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
