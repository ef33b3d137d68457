"""Time the plot and the report of million-vertex graphs beside `spectrum -k 3`.

The goals are at most twice that command's time for each picture, and a report under 5 MB.
A picture's time is the `write` phase of a run that writes nothing else.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

BINARY = Path(__file__).parents[1] / "target/release/cheeger"
# What to generate, and the job to draw.
GRAPHS = {
    "grid": ("grid --rows 1000", "partition -k 64 --effort fast"),
    "blocks": ("blocks -n 1000000 -k 4", "partition -k 4 --effort fast"),
}


def main() -> None:
    """Print one row for each graph and picture."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BINARY)
    parser.add_argument("--only", choices=GRAPHS)
    options = parser.parse_args()

    def seconds(words: str, *more: object) -> dict[str, float]:
        command = [options.binary, *words.split(), *map(str, more), "--json", "--quiet"]
        return json.loads(subprocess.check_output(command))["seconds"]

    print("| graph | picture | seconds | spectrum -k 3 | ratio | MB | goals |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (kind, job) in GRAPHS.items():
            if options.only not in (None, name):
                continue
            graph = Path(folder, f"{name}.graph")
            seconds(f"generate {kind} -o", graph)
            spectrum = sum(seconds("spectrum -k 3", graph).values())
            for flag, ending in (("--plot", "png"), ("--report", "html")):
                path = graph.with_suffix(f".{ending}")
                own, size = seconds(job, graph, flag, path)["write"], path.stat().st_size / 1e6
                verdict = "met" if own <= 2 * spectrum and size < 5 else "MISSED"
                figures = " | ".join(f"{x:.2f}" for x in (own, spectrum, own / spectrum, size))
                print(f"| {name} | {ending} | {figures} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
