"""Greedy, beam, sampling and Gumbel decoding over the network interface. It sees ids only."""
