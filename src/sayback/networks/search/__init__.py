"""Greedy, beam and sampling search over the network interface. It sees ids only."""
