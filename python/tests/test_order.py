"""Orderings and separators."""

import networkx
import numpy as np
import pytest

import cheeger

GRID = cheeger.generate("grid", rows=15, columns=40).graph


def test_the_count_is_that_of_a_dense_factor():
    found = cheeger.order(GRID, tree=True)
    matrix = np.diag(GRID.sum(axis=1) + 0.01) - GRID.toarray()
    factor = np.linalg.cholesky(matrix[np.ix_(found.permutation, found.permutation)])
    assert found.factor_nonzeros == np.count_nonzero(factor)
    assert found.factor_flops == (np.count_nonzero(factor, axis=0) ** 2).sum()
    assert (found.tree[-1].end, found.tree[-1].parent) == (600, None)
    for positions in (found.positions, found.positions + 1):
        assert cheeger.score(GRID, positions).factor_flops == found.factor_flops


def test_score_rates_small_orderings_when_asked():
    star = networkx.star_graph(3)
    assert cheeger.score(star, [0, 1, 2, 3], ordering=True).factor_nonzeros == 10
    assert cheeger.score(star, [3, 0, 1, 2], ordering=True).factor_nonzeros == 7
    with pytest.raises(ValueError, match="shares position 1"):
        cheeger.score(star, [0, 1, 1, 2], ordering=True)


def test_a_separator_is_part_two():
    found = cheeger.partition(GRID, k=2, objective="separator")
    assert found.separator_weight == len(found.groups()[2]) == 15
    assert GRID[found.labels == 0][:, found.labels == 1].nnz == 0
