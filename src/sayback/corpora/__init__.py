"""The public corpora: their downloads and their splits. No PyTorch."""
