"""The Python API that `sayback` exports: `Model`, `load` and `train`, and `check` and `generate` with no model."""
