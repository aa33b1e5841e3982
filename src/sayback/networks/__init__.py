"""Encoder-decoder networks behind one interface: tensors in, tensors out.

A `Network` encodes a batch of *source* `Tokens` into a decoder *state*, and decodes either a whole *target* or one step
from it. `Memory` is extra vectors for the decoder to attend to, and a *feature* is an extra id for each source token.

    logits = network.decode(network.encode(source), target.shifted()).logits

`tokens` turns records and texts into ids, and `search` decodes. To add a network of your own, subclass `Network`, give
it to `register_network`, and test it with `check_network`.
"""

from sayback.networks.catalogue import register_network
from sayback.networks.contract import check_network
from sayback.networks.embedding import SourceEmbedding
from sayback.networks.interface import Decoded, Memory, Network, Tokens

__all__ = ["Decoded", "Memory", "Network", "SourceEmbedding", "Tokens", "check_network", "register_network"]
