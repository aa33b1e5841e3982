"""Loading models from the Hugging Face hub or a folder. One that is in the hub's cache needs no network."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from huggingface_hub import constants

from sayback.errors import SaybackError

# The commit of each model that sayback uses by default or recommends. The judge's bases are pinned in its manifest.
REVISIONS = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "cross-encoder/qnli-electra-base": "c7dea87c98b2269a935686c31336e97e837cbbeb",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "sentence-transformers/LaBSE": "836121a0533e5664b21c7aacc5d22951f2b8b25b",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}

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
    model, loading = _from_pretrained(getattr(transformers(), kind), source, dtype=dtype, output_loading_info=True)
    if missing := sorted(name for name in loading["missing_keys"] if not (unused and unused in name)):
        raise SaybackError(
            f"its weights lack {len(missing):,} of the tensors, such as {missing[0]}", _INCOMPLETE_REMEDY
        )
    return model.eval()


def load_tokenizer(source: str | Path, *, for_chat: bool = False, **settings: Any) -> Any:
    """Load a pretrained tokenizer, and refuse it if its files are missing. `settings` go to `from_pretrained`.

    Transformers itself would return a tokenizer with almost nothing but special tokens. One `for_chat` must also have a
    chat template.
    """

    def require_whole(tokenizer: Any) -> None:
        pieces = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab()
        if sum(any(map(str.isalnum, piece)) for piece in pieces) < 2:
            raise SaybackError("its tokenizer's files are missing", _INCOMPLETE_REMEDY)
        if for_chat and not tokenizer.chat_template:
            raise SaybackError("this is no instruction model", "Choose one that has a chat template.")

    return _from_pretrained(transformers().AutoTokenizer, source, require_whole, **settings)


def load_config(source: str | Path) -> Any:
    return _from_pretrained(transformers().AutoConfig, source)


def optional_file(source: str | Path, name: str) -> Path | None:
    """The path of one of the model's files, or None if the model has no such file."""
    path = transformers().utils.cached_file(
        source, name, revision=_revision(source), _raise_exceptions_for_missing_entries=False
    )
    return Path(path) if path else None


def _from_pretrained(
    kind: Any, source: str | Path, require_whole: Callable[[Any], None] = lambda _: None, **settings: Any
) -> Any:
    """Load from the cache alone. Ask the hub only if that fails, or if `require_whole` refuses the result."""

    def load(place: str | Path, revision: str | None = None) -> Any:
        loaded = kind.from_pretrained(place, revision=revision, trust_remote_code=False, **settings)
        require_whole(loaded)
        return loaded

    if snapshot := _snapshot(source):  # by its folder, since the hub's client connects even with `local_files_only`
        with suppress(Exception):  # a file that has yet to be downloaded shows as any kind of error
            return load(snapshot)
    return load(source, _revision(source))


def _revision(source: str | Path) -> str | None:
    return snapshot.name if (snapshot := _snapshot(source)) else REVISIONS.get(str(source))


def _snapshot(source: str | Path) -> Path | None:
    """The model's folder in the cache, named after its commit: the pinned one, or else the last one fetched."""
    if Path(source).exists():
        return None
    return cached_folder(str(source), REVISIONS.get(str(source)), ["config.json"])


def cached_folder(name: str, revision: str | None, files: Sequence[str]) -> Path | None:
    """A model's folder in the hub's cache, if it has these files. A commit's is found without the hub's slow import."""
    pinned = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", revision or "main")
    if all((pinned / file).is_file() for file in files):
        return pinned
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(name, file, revision=revision) for file in files]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None
