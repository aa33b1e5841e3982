"""Loading models from the Hugging Face hub or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from sayback.errors import SaybackError

_INCOMPLETE_REMEDY = "Give a whole copy of the model: its config, its weights and its tokenizer."


def transformers() -> ModuleType:
    import transformers as library  # the import takes seconds, and many commands never need it

    return library


@contextmanager
def fetching(source: str) -> Iterator[None]:
    """Turn any failure to load the model `source` into an error that names it, and silence Transformers meanwhile."""
    log = transformers().utils.logging
    log.disable_progress_bar()
    usual = log.get_verbosity()
    log.set_verbosity_error()  # its warnings are meant for whoever published the model
    try:
        yield
    except SaybackError as error:
        raise error.at(source) from None
    except Exception as error:  # each format of weights, and the hub's client, has errors of its own
        cause = (
            f"the pretrained model cannot be loaded ({(str(error).strip() or repr(error)).splitlines()[0].rstrip('.')})"
        )
        raise SaybackError(cause, "Give its name on the Hugging Face hub, or its folder.", source) from error
    finally:
        log.set_verbosity(usual)


def load_model(
    kind: str, source: str | Path, *, unused: str | None = None, dtype: torch.dtype | str = torch.float32
) -> Any:
    """Load a pretrained model in eval mode, and refuse it if weights are missing.

    Transformers itself would only warn, and initialise those weights at random.

    Args:
        kind: The name of a Transformers class, such as "AutoModel".
        source: A name on the hub, or a folder.
        unused: Weights whose names contain this string may be missing.
        dtype: The type to load the weights in.
    """
    model, loading = getattr(transformers(), kind).from_pretrained(
        source, dtype=dtype, trust_remote_code=False, output_loading_info=True
    )
    if missing := sorted(name for name in loading["missing_keys"] if not (unused and unused in name)):
        raise SaybackError(
            f"its weights lack {len(missing):,} of the tensors, such as {missing[0]}", _INCOMPLETE_REMEDY
        )
    return model.eval()


def load_tokenizer(source: str | Path, **settings: Any) -> Any:
    """Load a pretrained tokenizer, and refuse it if its files are missing. `settings` go to `from_pretrained`.

    Transformers itself would return a tokenizer with almost nothing but special tokens.
    """
    tokenizer = transformers().AutoTokenizer.from_pretrained(source, trust_remote_code=False, **settings)
    if sum(any(map(str.isalnum, piece)) for piece in tokenizer.get_vocab().keys() - tokenizer.get_added_vocab()) < 2:
        raise SaybackError("its tokenizer's files are missing", _INCOMPLETE_REMEDY)
    return tokenizer
