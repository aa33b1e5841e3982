"""One training loop, and a small file for each method that gives its losses."""
