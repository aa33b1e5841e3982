"""The losses of `paired` and `joint`."""
