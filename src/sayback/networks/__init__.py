"""Encoder-decoders: tensors in, tensors out, behind one interface. These names serve to add one of your own."""

from sayback.networks.catalogue import register_network
from sayback.networks.contract import check_network
from sayback.networks.embedding import SourceEmbedding
from sayback.networks.interface import Decoded, Memory, Network, Tokens

__all__ = ["Decoded", "Memory", "Network", "SourceEmbedding", "Tokens", "check_network", "register_network"]
