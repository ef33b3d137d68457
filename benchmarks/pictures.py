"""The plot and the report of million-vertex graphs, beside the whole of `spectrum -k 3`.

A picture's time is the `write` phase of a run that writes nothing else.
"""

import tempfile
from functools import partial
from pathlib import Path

from harness import cached, cheeger, parser

# What to generate, and the job to draw.
GRAPHS = {
    "grid": ("grid --rows 1000", "partition -k 64 --effort fast"),
    "sphere": ("sphere -n 1000000", "partition -k 16 --effort fast"),
    "blocks": ("blocks -n 1000000 -k 4", "partition -k 4 --effort fast"),
}


def main() -> None:
    only = parser(__doc__).parse_args().only
    print("| Graph | Picture | Seconds | spectrum -k 3 | Ratio | MB |\n" + "|---" * 6 + "|")
    for name, (kind, job) in GRAPHS.items():
        if not only.search(name):
            continue
        file = f"{name}.{'obj' if name == 'sphere' else 'graph'}"
        graph = cached(file, partial(cheeger, "generate", *kind.split(), "-o"))
        spectrum = sum(cheeger("spectrum", graph, "-k", 3).summary["seconds"].values())
        for flag, ending in (("--plot", "png"), ("--report", "html")):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"picture.{ending}")
                own = cheeger(*job.split(), graph, flag, path).summary["seconds"]["write"]
                size = path.stat().st_size / 1e6
            figures = " | ".join(f"{x:.2f}" for x in (own, spectrum, own / spectrum, size))
            print(f"| {name} | {ending} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
