"""The `docword` command of the wheel, which hands over to the compiled one."""

import os
import sys

from ._binaries import command_path


def main() -> None:
    command = [command_path(), *sys.argv[1:]]
    if os.name == "posix":
        os.execv(command[0], command)

    import signal
    import subprocess

    # Windows cannot replace a process. Ctrl-C reaches the child too, which then ends cleanly.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
