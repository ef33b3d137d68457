"""`cheeger-mpi` on one to four ranks of this machine, beside one process and PT-Scotch."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from harness import RELEASE, Run, cached, cheeger, parser
from inputs import graph_file, power_law, triangles

BINARY = os.environ.get("CHEEGER_MPI", RELEASE / "cheeger-mpi")
LAUNCH = (
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --host localhost:4 "
    "--mca plm isolated --mca pml ob1 --mca oob_tcp_if_include lo --mca btl self,vader "
    "--mca mpi_yield_when_idle 1 -np"
)
PARTS = 64
JOBS = {
    "spectrum": ("algebraic_connectivity", ["spectrum"]),
    "bisect": ("ratio", ["bisect"]),
    "partition": ("cut", ["partition", "-k", PARTS]),
    "auto": ("normalized_cut", ["cluster", "-k", 8]),
    "dirichlet": ("dirichlet_energy", ["cluster", "-k", 8, "--method", "dirichlet"]),
}


def on_ranks(ranks: int, *words: object) -> Run:
    return cheeger(*words, "--threads", 1, launcher=(*LAUNCH.split(), ranks), binary=BINARY)


def scotch(path: Path) -> tuple[float, float]:
    """The seconds that PT-Scotch spends partitioning on two ranks, and its cut."""

    def convert(target: Path) -> None:
        subprocess.run(["gcv", "-ic", path, target], check=True)

    source = cached(f"{path.stem}.grf", convert)
    with tempfile.NamedTemporaryFile() as parts:
        words = [*LAUNCH.split(), 2, "dgpart", PARTS, source, parts.name, "-b0.03", "-vmt"]
        text = subprocess.run(
            list(map(str, words)), capture_output=True, text=True, check=True
        ).stdout
    seconds = re.findall(r"Mapping\s+min=\S+\s+max=(\S+)", text)[0]
    return float(seconds), float(re.findall(r"CommCutSz=\S+\s+\((\d+)\)", text)[0])


def main() -> None:
    only = parser(__doc__).parse_args().only
    print(f"{'':22} ranks   value / one's  seconds     MB   ghosts messages   MB sent collectives")
    for name, make, n in (("mesh", triangles, 5_000_000), ("power law", power_law, 200_000)):
        for job, (key, words) in JOBS.items():
            if not only.search(f"{name} {job}"):
                continue
            path = graph_file(make, n)
            runs = {ranks: on_ranks(ranks, words[0], path, *words[1:]) for ranks in (1, 2, 4)}
            for ranks, run in runs.items():
                traffic, ratio = run.summary["traffic"], run.summary[key] / runs[1].summary[key]
                print(
                    f"{name + ' ' + job:22} {ranks:5} {ratio:15.8f} {run.seconds:8.2f} "
                    f"{run.peak_mb:6.0f} {traffic['ghosts']:8} {traffic['messages']:8} "
                    f"{traffic['bytes'] / 1e6:9.1f} {traffic['collectives']:11}",
                    flush=True,
                )
            if job == "partition":
                seconds, cut = scotch(path)
                print(f"{'  PT-Scotch':22} {2:5} {cut / runs[1].summary[key]:15.8f} {seconds:8.2f}")


if __name__ == "__main__":
    main()
