"""The `sayback` process, which `python -m sayback` starts too."""

import gc


def run() -> None:
    """Run the command line. The garbage collector is kept from scanning the modules as they load, and at the exit."""
    gc.disable()
    from sayback.cli import main

    gc.freeze()
    gc.enable()
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
