"""The one training loop, with its batches, checkpoints and processes."""
