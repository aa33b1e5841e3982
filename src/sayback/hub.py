"""Loading models from the Hugging Face hub or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from safetensors import SafetensorError

from sayback.errors import SaybackError


def transformers() -> ModuleType:
    import transformers as library  # it takes seconds, and many commands never need it

    return library


@contextmanager
def fetching(source: str) -> Iterator[None]:
    """Whatever goes wrong in loading a model becomes an error that names it."""
    log = transformers().utils.logging
    log.disable_progress_bar()
    usual = log.get_verbosity()
    log.set_verbosity_error()  # its advice is for whoever published the model
    try:
        yield
    except SaybackError as error:
        raise error.at(source) from None
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        cause = f"the pretrained model cannot be loaded ({str(error).strip().splitlines()[0].rstrip('.')})"
        raise SaybackError(cause, "Give its name on the Hugging Face hub, or its folder.", source) from error
    finally:
        log.set_verbosity(usual)
