"""The whole time of each command on a graph of 34 vertices, from launch to exit."""

import subprocess
import tempfile
from functools import partial

import networkx as nx
from harness import BINARY, METHODS, fastest

JOBS = [
    "spectrum",
    "bisect --prove",
    "partition -k 4 -o parts.csv",
    "score parts.csv",
    "convert copy.graphml",
    "cluster",
    *(f"cluster -k 2 --method {method}" for method in METHODS.split()),
    "bisect --report page.html",
    "bisect --plot plot.svg",
    "bisect --plot plot.png",
]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        nx.write_edgelist(nx.karate_club_graph(), f"{folder}/club.edges", data=False)
        for job in JOBS:
            command, *flags = job.split()
            words = [BINARY, command, "club.edges", *flags]
            run = partial(subprocess.run, words, cwd=folder, capture_output=True, check=True)
            print(f"{job:44} {1e3 * fastest(run)[0]:5.1f} ms")


if __name__ == "__main__":
    main()
