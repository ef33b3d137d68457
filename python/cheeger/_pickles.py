"""The version of pickles.

Version 1 has no stamp. What later versions add has a default on its class, so an older pickle
opens as it is.
"""

from typing import Any

VERSION = 2


def stamped(state: dict[str, Any]) -> dict[str, Any]:
    return {**state, "_pickle_version": VERSION}


def unstamped(state: dict[str, Any]) -> dict[str, Any]:
    """Refuses the state of a later release."""
    state = dict(state)
    if (version := state.pop("_pickle_version", 1)) > VERSION:
        raise ValueError(f"the pickle has version {version}, from a later cheeger; upgrade cheeger")
    return state
