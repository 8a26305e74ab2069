"""The `assay` command."""

import signal
import sys

from assay import _assay


def main() -> None:
    # Python's own handler would only note the signal until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Workers start this file, and not `-m assay`, which would import modules from the project's folder.
    sys.exit(_assay.command([sys.executable, __file__], sys.argv[1:]))


if __name__ == "__main__":
    main()
