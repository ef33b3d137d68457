"""The names that the examples in docstrings use."""

from typing import Any

import networkx
import numpy
import pytest

import cheeger


@pytest.fixture(autouse=True)
def names_for_examples(doctest_namespace: dict[str, Any]) -> None:
    doctest_namespace.update(cheeger=cheeger, networkx=networkx, numpy=numpy)
