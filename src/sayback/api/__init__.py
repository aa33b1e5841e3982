"""What `import sayback` gives: `Model`, `load` and `train`."""
