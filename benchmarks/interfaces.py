"""The same jobs through Rust, the command, Python and C, in milliseconds.

Rust is the library's own time. The command starts, reads a METIS file and writes its answer.
Python takes a SciPy matrix. C is a call of libmetis, and METIS the same call of the original.
"""

import ctypes
import ctypes.util
import functools
import subprocess
import tempfile
from collections.abc import Callable

import numpy as np
from harness import BINARY, RELEASE, fastest, isolated, parser, repeated
from inputs import Matrix, delaunay, graph_file

import cheeger

graph = functools.cache(delaunay)

JOBS = {
    "spectrum -k 2": functools.partial(cheeger.spectrum, k=2),
    "bisect": cheeger.bisect,
    "cluster -k 8": functools.partial(cheeger.cluster, k=8),
    "cluster --method leiden": functools.partial(cheeger.cluster, method="leiden"),
    "partition -k 8": functools.partial(cheeger.partition, k=8),
    "order": cheeger.order,
}


def through_c(library: str, command: str, matrix: Matrix) -> float:
    metis, n = ctypes.CDLL(library), matrix.shape[0]
    arrays = [[n], matrix.indptr, matrix.indices, [1], [8], [0], np.zeros(n), np.zeros(n)]
    size, offsets, neighbors, one, k, cut, first, second = (
        np.array(values, np.int32).ctypes for values in arrays
    )
    if command == "order":
        arguments = (size, offsets, neighbors, None, None, first, second)
        return fastest(lambda: metis.METIS_NodeND(*arguments))[0]
    parts = (size, one, offsets, neighbors, None, None, None, k, None, None, None, cut, first)
    return fastest(lambda: metis.METIS_PartGraphKway(*parts))[0]


def times(job: str, call: Callable[[Matrix], object], n: int) -> list[float | None]:
    (command, *flags), path, matrix = job.split(), graph_file(delaunay, n), graph(n)
    with tempfile.TemporaryDirectory() as folder:
        words = [BINARY, command, path, *flags, "-o", f"{folder}/answer.npy"]
        whole = fastest(lambda: subprocess.run(words, capture_output=True, check=True))[0]
    libraries = [str(RELEASE / "libmetis.so"), str(ctypes.util.find_library("metis"))]
    has_call = command in ("partition", "order")
    return [
        repeated(command, path, *flags, budget=0.3).seconds,
        whole,
        isolated(lambda: fastest(lambda: call(matrix))[0], 60),
        *(
            isolated(functools.partial(through_c, name, command, matrix), 60) if has_call else None
            for name in libraries
        ),
    ]


def main() -> None:
    only = parser(__doc__).parse_args().only
    print("| Job | Vertices | Rust | Command | Python | C | METIS |\n|---|" + "--:|" * 6)
    for job, call in JOBS.items():
        for n in (100, 10_000, 500_000) if only.search(job) else ():
            cells = [f"{1e3 * t:,.{int(t < 0.1)}f}" if t else "" for t in times(job, call, n)]
            print(f"| `{job}` | {n:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
