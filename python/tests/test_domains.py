"""Boundaries, masses, the exposed matrices, and running out of memory."""

import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial import Delaunay

import cheeger


def assert_solves(found: cheeger.Spectrum) -> None:
    vectors, mass = found.eigenvectors, found.mass[:, None]
    assert np.allclose(vectors.T @ (mass * vectors), np.eye(vectors.shape[1]), atol=1e-8)
    assert np.allclose(found.stiffness @ vectors, mass * vectors * found.eigenvalues, atol=1e-6)


def test_delaunay_slivers_give_the_spectrum_of_the_cube() -> None:
    ticks = np.linspace(0, 1, 13)
    points = np.stack(np.meshgrid(ticks, ticks, ticks), -1).reshape(-1, 3)
    points += (points % 1 > 0) * np.random.default_rng(0).uniform(-0.03, 0.03, points.shape)
    mesh = {"points": points, "cells": {"tetra": Delaunay(points).simplices}}
    free = cheeger.spectrum(**mesh, k=4, laplacian="area")
    walled = cheeger.spectrum(**mesh, k=1, boundary="dirichlet")
    assert sparse.triu(free.stiffness, 1).max() > 0
    assert free.eigenvalues[1:] == pytest.approx(np.pi**2, rel=0.03)
    assert walled.eigenvalues == pytest.approx(3 * np.pi**2, rel=0.03)
    assert_solves(free)
    assert_solves(walled)
    side = np.flatnonzero(points[:, 0] == 0)
    quarter = cheeger.spectrum(**mesh, k=1, laplacian="area", held=side)
    assert quarter.eigenvalues == pytest.approx(np.pi**2 / 4, rel=0.03)


def test_a_cloud_in_a_disc_has_a_wall() -> None:
    steps = np.arange(6000)
    spiral = np.sqrt(steps / 5999) * np.exp(1j * steps * np.pi * (3 - 5**0.5))
    found = cheeger.spectrum(points=np.c_[spiral.real, spiral.imag], k=1, boundary="dirichlet")
    assert found.eigenvalues == pytest.approx(2.404826**2, rel=0.03)


def test_masses_and_held_vertices_come_in_any_form() -> None:
    graph, mass = nx.path_graph("abcde"), np.array([1, 2, 3, 4, 5.0])
    first = cheeger.spectrum(graph, k=3, mass=mass, held=["a"])
    assert_solves(first)
    assert (first.laplacian, first.boundary, first.held) == ("given", "dirichlet", 1)
    by_id = pd.Series(mass, list("abcde"))[::-1]
    for given, held in (
        (by_id, by_id == 1),
        (by_id.to_dict(), {"a"}),
        (sparse.diags_array(mass), mass == 1),
    ):
        again = cheeger.spectrum(graph, k=3, mass=given, held=held)
        assert np.array_equal(again.eigenvalues, first.eigenvalues)
    assert np.array_equal(pickle.loads(pickle.dumps(first)).mass, mass)
    assert np.array_equal(cheeger.score(graph, [0, 0, 0, 1, 1]).mass, [1, 2, 2, 2, 1])
    with pytest.raises(ValueError, match="vertex c has mass 0"):
        cheeger.bisect(graph, mass=[1, 1, 0, 1, 1])
    with pytest.raises(TypeError, match="mass"):
        cheeger.partition(graph, 2, mass=mass)  # type: ignore[call-arg]


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_job_that_cannot_fit_raises_memory_error() -> None:
    program = """
import resource, cheeger, numpy as np, scipy.sparse as sp
path = sp.diags_array([np.ones(499_999)] * 2, offsets=[1, -1])
resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
try:
    cheeger.spectrum(path, k=1000, threads=2)
except MemoryError as error:
    print(error)
print(cheeger.spectrum(path, threads=2).components)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "10.0 GB" in done.stdout and done.stdout.endswith("\n1\n"), done.stderr
