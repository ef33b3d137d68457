"""Fits one rank's memory and traffic on planar meshes, and carries them to a large machine."""

import numpy as np
from inputs import graph_file, triangles
from ranks import JOBS, on_ranks

SIZES, RANKS = (200_000, 500_000, 5_000_000), (3, 4)
EDGES, FAR_RANKS = 1e10, 1000


def power(sizes: np.ndarray, values: np.ndarray) -> tuple[str, float, np.ndarray]:
    """The law `c · m^p` for the edges m, its value on the large machine, and its fit."""
    exponent, offset = np.polyfit(np.log(sizes), np.log(values), 1)
    factor = np.exp(offset)
    return f"{factor:.3g} m^{exponent:.2f}", factor * EDGES**exponent, factor * sizes**exponent


def main() -> None:
    print("| Job | For each rank | Law | Worst misfit | Projected |\n|---|---|---|--:|--:|")
    for job in ("spectrum", "partition"):
        words = JOBS[job][1]
        runs = [
            on_ranks(ranks, words[0], graph_file(triangles, n), *words[1:])
            for n in SIZES
            for ranks in RANKS
        ]
        edges, ranks = (np.array([r.summary[key] for r in runs]) for key in ("edges", "ranks"))
        memory = np.array([run.peak_mb for run in runs])
        slope, base = np.polyfit(edges / ranks, memory, 1, w=1 / memory)
        law = f"{base:.0f} + {slope * 1e6:.0f} m / (10⁶ P)"
        fits = {
            "MB of memory": (
                memory,
                law,
                base + slope * EDGES / FAR_RANKS,
                base + slope * edges / ranks,
            )
        }
        for key in ("ghosts", "messages", "bytes", "collectives"):
            counted = np.array([run.summary["traffic"][key] for run in runs])
            fits[key] = (counted, *power(edges, counted))
        for name, (values, law, projected, fitted) in fits.items():
            misfit = np.abs(fitted / values - 1).max()
            print(f"| `{job}` | {name} | {law} | {misfit:.0%} | {float(f'{projected:.2g}'):,.0f} |")


if __name__ == "__main__":
    main()
