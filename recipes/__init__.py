"""How the weights that ship with sayback are made. None of this is in the wheel."""
