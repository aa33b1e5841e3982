"""The `sayback` process, which `python -m sayback` starts too."""

import atexit
import gc
import os
import sys


def run() -> None:
    """Run the command line, and spare it two costs: collecting garbage while modules load, and unloading PyTorch."""
    status: object = None
    atexit.register(lambda: _leave(status))  # the first to be registered is the last to run
    gc.disable()
    from sayback.cli import main

    gc.freeze()
    gc.enable()
    try:
        main()
    except SystemExit as ending:
        status = ending.code
        raise


def _leave(status: object) -> None:
    """End the process at once, if the command has given its status. Every file is closed by now."""
    if isinstance(status, int):
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(status)


if __name__ == "__main__":
    run()
