"""`python -m sayback`."""

from sayback.cli import main

if __name__ == "__main__":
    main()
