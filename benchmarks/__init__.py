"""The commands behind every published figure. Run them as `python -m benchmarks.NAME`."""
