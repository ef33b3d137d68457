"""Each clustering method on labelled points, from both starts, with no labels and with some.

The file is an .npz archive with points `X` and true classes `y`. The graph is built once, and its
time is left out.
"""

import itertools
import tempfile
from pathlib import Path

import numpy as np
from harness import METHODS, cheeger, parser
from race import accuracy

KNOWN = 0.03


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("file", type=Path)
    options = arguments.parse_args()
    truth = np.unique(np.load(options.file)["y"], return_inverse=True)[1]
    order = np.random.default_rng(0).permutation(len(truth))
    choices = [
        order[np.unique(truth[order], return_index=True)[1]],
        order[: int(KNOWN * len(truth))],
    ]
    print(f"| Method | Start | No labels | s | One label a class | s | {KNOWN:.0%} labelled | s |")
    print("|---|---|" + "--:|" * 6)
    with tempfile.TemporaryDirectory() as folder:
        graph, output = Path(folder, "graph.npz"), Path(folder, "labels.npy")
        cheeger("convert", options.file, "--array", "X", graph)
        guidance: list[list[object]] = [["-k", truth.max() + 1]]
        for at, known in enumerate(choices):
            labels = np.where(np.isin(np.arange(len(truth)), known), truth, -1)
            np.save(path := Path(folder, f"known-{at}.npy"), labels)
            guidance.append(["--labels", path])
        methods = [name for name in METHODS.split() if options.only.search(name)]
        for method, start in itertools.product(methods, ("own", "auto")):
            if (method, start) == ("auto", "auto"):
                continue
            cells = []
            for flags in guidance:
                how = ("--method", method, "--start", start)
                run = cheeger("cluster", graph, *how, *flags, "-o", output)
                cells.append(f"{accuracy(truth, np.load(output)):.1f} | {run.seconds:.2f}")
            print(f"| `{method}` | {start} |", " | ".join(cells), "|", flush=True)
        np.save(points := Path(folder, "points.npy"), np.load(options.file)["X"])
        peak, size = cheeger("cluster", points, *guidance[0]).peak_mb, points.stat().st_size / 2**20
        print(f"From the {size:.0f} MB of points, `auto` peaked at {peak:.0f} MB.")


if __name__ == "__main__":
    main()
