"""Reading and writing users' files, and the model folder. No PyTorch."""
