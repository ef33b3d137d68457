"""Hundreds of eigenpairs of surfaces, beside ARPACK on CHOLMOD's factor.

Name the surfaces, such as the Stanford bunny and the Cyberware horse; the default is a sphere.
Both solve the matrices that `cheeger` exports, and both answers are checked against them. Our time
includes making those matrices. It needs Debian's libsuitesparse-dev.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from harness import cached, cheeger, parser
from scipy import io, sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from sksparse.cholmod import cholesky


def arpack_cholmod(
    operator: sparse.csc_matrix, k: int, tolerance: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """The seconds, the eigenvalues and the unit vectors of a symmetric operator."""
    start, shift = time.perf_counter(), 1e-10 * np.median(operator.diagonal())
    inverse = LinearOperator(operator.shape, cholesky(operator, beta=shift), dtype=float)
    values, vectors = eigsh(inverse, k, tol=tolerance)
    return time.perf_counter() - start, 1 / values[::-1] - shift, vectors[:, ::-1]


def compare(surface: Path, k: int, tolerance: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stiffness, mass, vectors = (Path(folder, name) for name in ("l.mtx", "m.npy", "x.npy"))
        outputs = ("--stiffness-output", stiffness, "--mass-output", mass, "-o", vectors)
        ours = cheeger("spectrum", surface, "-k", k, "--tolerance", tolerance, *outputs)
        matrix = sparse.csr_matrix(io.mmread(stiffness))
        used = np.flatnonzero(matrix.diagonal())
        roots = np.sqrt(np.load(mass).ravel()[used])
        own = np.load(vectors)[used] * roots[:, None]
    scale = sparse.diags(1 / roots)
    operator = (scale @ matrix[used][:, used] @ scale).tocsc()
    values = np.array(ours.summary["eigenvalues"])
    seconds, theirs, other = arpack_cholmod(operator, k, tolerance)
    positive = values > 0
    residuals = [
        (np.linalg.norm(operator @ x - x * found, axis=0)[positive] / found[positive]).max()
        for x, found in ((own, values), (other, theirs))
    ]
    apart = np.abs(values[positive] / theirs[positive] - 1).max()
    print(
        f"{surface.name:24} {len(used):7} {k:4} {ours.seconds:7.2f} {seconds:7.2f} "
        f"{seconds / ours.seconds:6.1f} {residuals[0]:9.0e} {residuals[1]:9.0e} {apart:7.0e}",
        flush=True,
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("surfaces", type=Path, nargs="*")
    arguments.add_argument("-k", type=int, nargs="+", default=[100, 300])
    arguments.add_argument("--tolerance", type=float, default=1e-8)
    given = arguments.parse_args()
    surfaces = given.surfaces or [
        cached("sphere-40k.off", lambda path: cheeger("generate", "sphere", "-n40000", "-o", path))
    ]
    print(f"{'surface':24}    rows    k  ours s  peer s  ratio  residual    peer's   apart")
    for surface in surfaces:
        for k in given.k:
            if given.only.search(f"{surface.name} {k}"):
                compare(surface, k, given.tolerance)


if __name__ == "__main__":
    main()
