"""The `cheeger` command, which is also `python -m cheeger`."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the command line and exits with its status."""
    # The command handles Ctrl-C itself; Python's handler would add a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["cheeger", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
