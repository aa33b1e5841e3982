"""A disk cache of sentence embeddings, keyed by a checksum of the encoder and the texts."""

import hashlib
import json
import logging
from collections.abc import Sequence

import safetensors
import safetensors.torch
from torch import Tensor

from sayback.dialog.encoder import FrozenEncoder
from sayback.errors import SaybackError
from sayback.files.atomic import replacing
from sayback.files.cache import cache_folder

_WORTH_KEEPING = 500  # texts; fewer are encoded in a moment
_REPORT_EVERY = 20_480  # texts between progress messages

_log = logging.getLogger(__name__)


def vectors_of(texts: Sequence[str], encoder: FrozenEncoder) -> Tensor:
    """Embed the texts. The embeddings of a long list are kept in the user's cache folder, and reused."""
    if len(texts) < _WORTH_KEEPING:
        return encoder(texts)
    checksum = hashlib.sha256(encoder.fingerprint + json.dumps(texts).encode()).hexdigest()
    path = cache_folder() / "vectors" / f"{checksum[:32]}.safetensors"
    try:
        return safetensors.torch.load(path.read_bytes())["vectors"]
    except (OSError, safetensors.SafetensorError, KeyError):
        _log.warning("Indexing %s sentences. Next time this will be quick.", f"{len(texts):,}")
    vectors = encoder(texts, lambda done: None if done % _REPORT_EVERY else _log.warning("%s are done.", f"{done:,}"))
    try:
        with replacing(path) as temporary:
            temporary.write_bytes(safetensors.torch.save({"vectors": vectors}))
    except SaybackError as error:
        _log.warning("The index is not kept: %s", error)
    return vectors
