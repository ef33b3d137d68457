"""Netlists in memory."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import cheeger

NETS = [[0, 2, 4], [1, 3, 5], [4, 5], [0, 1, 2, 3, 4, 5]]
INCIDENCE = np.array([[cell in net for cell in range(6)] for net in NETS])
PINS = pd.DataFrame([(f"n{at}", cell) for at, net in enumerate(NETS) for cell in net])


@pytest.mark.parametrize(
    "given",
    [
        {"nets": NETS},
        {"nets": {f"n{at}": set(net) for at, net in enumerate(NETS)}},
        {"nets": [np.array(net) for net in NETS]},
        {"nets": INCIDENCE},
        {"nets": sp.coo_array(INCIDENCE * -2.5)},
        {"nets": PINS.set_axis(["wire", "gate"], axis=1)},
        {"graph": PINS.set_axis(["net", "cell"], axis=1)},
        {"graph": sp.csc_array(INCIDENCE), "as_": "row-nets"},
        {"graph": INCIDENCE.T, "as_": "column-nets"},
    ],
)
def test_every_form_gives_one_answer(given):
    found = cheeger.partition(k=2, **given)
    assert sorted(map(sorted, found.groups())) == NETS[:2]
    assert (found.cut, found.nets_cut, found.connectivity, found.external_degrees) == (2, 2, 2, 4)
    scored = cheeger.score(parts={cell: cell // 2 for cell in range(6)}, **given)
    assert (scored.cut, scored.connectivity, scored.external_degrees) == (3, 6, 9)


def test_named_cells_take_weights_and_fixed_parts():
    nets = [["abcdef"[cell] for cell in net] for net in NETS]
    found = cheeger.partition(nets=nets, k=2, net_weights=[1, 1, 9, 0.5], fixed={"e": 1})
    assert found.cut == 2.5 and {"e", "f"} <= found.groups()[1]


def test_weights_count_the_cells_that_are_in_no_net():
    found = cheeger.partition(nets=NETS, k=2, vertex_weights=[1] * 6 + [6])
    assert found.cut == 0 and list(found.sizes[found.labels]) == [6] * 6 + [1]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"nets": [1, 2]}, "lists of cells"),
        ({"nets": ["ab", "bc"]}, "lists of cells"),
        ({"nets": INCIDENCE * 0.5}, "only 0 and 1"),
        ({"nets": NETS, "net_weights": [1]}, "4 nets"),
        ({"nets": NETS, "net_weights": [1, 1, 1, -1]}, "0 or more"),
        ({"nets": NETS, "vertex_weights": [1, 1]}, "6 vertices"),
        ({"graph": np.eye(2), "net_weights": [1]}, "give nets="),
    ],
)
def test_bad_nets_are_refused(given, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        cheeger.partition(k=2, **given)
