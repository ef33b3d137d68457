"""Each reader and writer beside an independent one, on files of about 50 MB or more.

Our time to read includes checking the graph and counting its components. The peers of edge lists
and matrices end with a matrix or a graph too; the others only parse.
"""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import igraph
import inputs
import meshio
import networkx as nx
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp
from harness import cached, cheeger, fastest, isolated, parser, repeated
from PIL import Image

PATIENCE = 20  # seconds after which a peer is stopped


@dataclass(frozen=True)
class Format:
    name: str
    make: Callable[[Path], object]
    peer: str
    read: Callable[[str], Any]
    write: Callable[[Any, str], object] | None = None


def generated(kind: str) -> Callable[[Path], object]:
    return partial(cheeger, "generate", *kind.split(), "-o")


def edge_table(rows: int) -> pd.DataFrame:
    edges = sp.triu(inputs.triangles(rows // 3)).tocoo()
    return pd.DataFrame({"source": edges.row, "target": edges.col})


def table_graph(path: str) -> tuple[pd.DataFrame, Any]:
    table = pd.read_csv(path)
    ends = table[["source", "target"]].to_numpy()
    if ends.dtype.kind != "i":
        ends = pd.factorize(ends.ravel())[0].reshape(-1, 2)
    return table, inputs.symmetric(*ends.T)


def to_csv(read: tuple[pd.DataFrame, Any], path: str) -> None:
    read[0].to_csv(path, index=False)


def named_table(path: Path) -> None:
    table = "user" + edge_table(2_200_000).astype(str)
    table.assign(weight=1 + np.arange(len(table)) % 97 / 8).to_csv(path, index=False)


def rows_of_numbers(path: str) -> list[np.ndarray]:
    return [np.fromstring(row, int, sep=" ") for row in Path(path).read_text().splitlines()]


def faces(side: int) -> np.ndarray:
    at = np.arange(side * side).reshape(side, side)
    corners = np.stack([at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]], -1).reshape(-1, 4)
    return corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def gmsh(version: str, binary: bool, side: int) -> Callable[[Path], object]:
    def make(path: Path) -> None:
        nodes = np.indices((side, side, 1)).reshape(3, -1).T / side
        tags = {
            f"gmsh:{tag}": [np.ones(2 * (side - 1) ** 2, int)]
            for tag in ("physical", "geometrical")
        }
        mesh = meshio.Mesh(nodes, [("triangle", faces(side))], cell_data=tags if version else {})
        meshio.write(path, mesh, f"gmsh{version}", binary=binary)

    return make


def lists(header: str) -> Callable[[Path], object]:
    def make(path: Path) -> None:
        rows = faces(1150) + 1
        text = pd.DataFrame(rows).to_csv(sep=" ", index=False, header=False)
        path.write_text(f"{header.format(len(rows), rows.max())}\n{text}")

    return make


def photograph(path: Path) -> None:
    noise = inputs.generator().integers(128, size=(4400, 4400, 3), dtype=np.uint8)
    Image.fromarray(noise).save(path, compress_level=1)


def formats() -> list[Format]:
    grid, sphere = generated("grid --rows 1400"), generated("sphere -n 520000")
    points = partial(inputs.blobs, dimension=64)

    by_igraph = ("igraph", igraph.read, lambda graph, path: graph.write(path))
    by_meshio = ("meshio", meshio.read, lambda mesh, path: mesh.write(path))
    by_scipy = ("SciPy", sp.load_npz)

    def archive(n: int, compressed: bool) -> Callable[[Path], object]:
        return lambda path: sp.save_npz(path, inputs.decades(n), compressed)

    return [
        Format("a.graph", grid, "NumPy", rows_of_numbers),
        Format(
            "a.mtx",
            grid,
            "SciPy",
            lambda path: scipy.io.mmread(path).tocsr(),
            lambda matrix, path: scipy.io.mmwrite(path, matrix, symmetry="symmetric"),
        ),
        Format("a.edges", grid, "igraph", igraph.Graph.Read_Edgelist, igraph.Graph.write_edgelist),
        Format("numbers.csv", grid, "pandas", table_graph, to_csv),
        Format("names.csv", named_table, "pandas", table_graph, to_csv),
        Format(
            "points.csv",
            lambda path: pd.DataFrame(points(80_000)[0]).add_prefix("x").to_csv(path, index=False),
            "pandas",
            pd.read_csv,
        ),
        Format(
            "a.parquet", grid, "pandas", pd.read_parquet, lambda table, path: table.to_parquet(path)
        ),
        Format(
            "a.xlsx",
            lambda path: edge_table(300_000).to_excel(path, index=False),
            "pandas",
            pd.read_excel,
        ),
        Format("a.npy", lambda path: np.save(path, points(200_000)[0]), "NumPy", np.load),
        Format("zipped.npz", archive(1_200_000, True), *by_scipy),
        Format(
            "plain.npz",
            archive(800_000, False),
            *by_scipy,
            lambda matrix, path: sp.save_npz(path, matrix, False),
        ),
        Format(
            "a.gr",
            generated("grid --rows 1300"),
            "pandas",
            lambda path: pd.read_csv(path, sep=" ", skiprows=2, header=None),
        ),
        Format("a.net", generated("grid --rows 1100"), *by_igraph),
        Format("a.gml", generated("grid --rows 700"), *by_igraph),
        Format("a.graphml", generated("grid --rows 550"), *by_igraph),
        Format("a.gexf", generated("grid --rows 520"), "NetworkX", nx.read_gexf, nx.write_gexf),
        Format("a.obj", sphere, *by_meshio),
        Format("a.off", sphere, *by_meshio),
        Format("a.ply", generated("sphere -n 1100000"), *by_meshio),
        Format("a.stl", sphere, *by_meshio[:2], lambda mesh, path: mesh.write(path, binary=True)),
        Format(
            "text-2.2.msh",
            gmsh("22", False, 600),
            "meshio",
            partial(meshio.read, file_format="gmsh"),
        ),
        Format(
            "binary-4.1.msh",
            gmsh("", True, 750),
            "meshio",
            partial(meshio.read, file_format="gmsh"),
        ),
        Format("a.mesh", lists("{0}"), "NumPy", rows_of_numbers),
        Format("a.hgr", lists("{0} {1}"), "NumPy", rows_of_numbers),
        Format("a.png", photograph, "Pillow", lambda path: np.asarray(Image.open(path))),
    ]


def theirs(kind: Format, path: Path, target: Path) -> tuple[float, float | None]:
    reading, content = fastest(lambda: kind.read(str(path)))
    return reading, kind.write and fastest(lambda: kind.write(content, str(target)))[0]


def main() -> None:
    only = parser(__doc__).parse_args().only
    print("| File | MB | Peer | Read, s | Peer's | Speed-up | Write, s | Peer's | Speed-up |")
    print("|---|--:|---|" + "--:|" * 6)
    for kind in formats():
        if not only.search(kind.name):
            continue
        path = cached(kind.name, kind.make)
        with tempfile.TemporaryDirectory() as folder:
            target = Path(folder, kind.name)
            words = ["convert", path, target if kind.write else os.devnull]
            ours = repeated(*words, phase="read").summary["seconds"]
            peer = isolated(partial(theirs, kind, path, target), PATIENCE)
        cells = [kind.name.removeprefix("a"), f"{path.stat().st_size / 1e6:.0f}", kind.peer]
        for own, other in zip((ours["read"], ours["write"]), peer or (None, None), strict=True):
            cells += [f"{own:.3f}", f"{other:.3f}", f"{other / own:.1f}"] if other else [""] * 3
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
