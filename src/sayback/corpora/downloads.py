"""The named public corpora: their URLs and checksums, and downloading them."""

import gzip
import hashlib
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pooch

from sayback.corpora.films import read_films
from sayback.corpora.webnlg import read_webnlg
from sayback.errors import SaybackError
from sayback.files.cache import cache_folder
from sayback.files.item import Pair
from sayback.files.reading import read_pairs

_WEBNLG_COMMIT = "587fa698bec705efbefe72a235a6019c2b9b8b6c"
_WEBNLG = f"https://gitlab.com/shimorina/webnlg-dataset/-/archive/{_WEBNLG_COMMIT}/"


class CorpusFile(NamedTuple):
    name: str
    sha256: str | None  # None if the host builds the file for each download, so that its checksum varies
    url: str | None = None  # only if the file is not under the corpus's URL


def _read_three(paths: list[Path]) -> list[list[Pair]]:
    return [read_pairs(path) for path in paths]


@dataclass(frozen=True)
class Corpus:
    credit: str
    url: str  # of the folder that holds the files
    files: tuple[CorpusFile, ...]
    read: Callable[[list[Path]], list[list[Pair]]] = _read_three  # gives training, development and test pairs


CORPORA = {
    "e2e": Corpus(
        "The E2E corpus, by Novikova, Dušek and Rieser (2017), under CC BY-SA 4.0.",
        "https://raw.githubusercontent.com/tuetschek/e2e-dataset/ab0d967dd5729ce455ef14ba9ffafc456a335264/",
        (
            CorpusFile("trainset.csv", "f27d48df45815288ab15619d47a79028c300fbb7f42e373668aba0b98c1d57c6"),
            CorpusFile("devset.csv", "fc26b78cdb849c80545f513b223d1e051138b43882eeb79e3eb153e689c864f9"),
            CorpusFile("testset_w_refs.csv", "edc8db685e39bb9824d5bd70c18b1c9b0412d14b527aa960e2d1c8251ee15ccd"),
        ),
    ),
    "e2e-cleaned": Corpus(
        "The cleaned E2E corpus, by Dušek, Howcroft and Rieser (2019), adapted from data under CC BY-SA 4.0.",
        "https://raw.githubusercontent.com/tuetschek/e2e-cleaning/"
        "164acdf986146d76f18893b3de9488725deda4c2/cleaned-data/",
        (
            CorpusFile("train-fixed.no-ol.csv", "12a4f59ec85ddd2586244aaf166f65d1b8cd468b6227e6620108baf118d5b325"),
            CorpusFile("devel-fixed.no-ol.csv", "bb88df2565826a463f96e93a5ab69a8c6460de54f2e68179eb94f0019f430d4d"),
            CorpusFile("test-fixed.csv", "99b43c2769a09d62fc5d37dcffaa59d4092bcffdc611f226258681df61269b17"),
        ),
    ),
    "viggo": Corpus(
        "ViGGO, by Juraska, Bowden and Walker (2019), under CC BY-SA 4.0.",
        "https://raw.githubusercontent.com/jjuraska/data2text-nlg/"
        "0f1fbbd8ac623cdb602e3f35f32e49f35dd1db5b/data/video_game/",
        (
            CorpusFile("train.csv", "bff4ce77f71feb6790b4f5b62150027573423ebd8673cc7b2517e0f53c616505"),
            CorpusFile("valid.csv", "f3b9601448fb886589cb8adf708050f2b2a0654eb8c51ac3e2005eb88768ea14"),
            CorpusFile("test.csv", "e052ec0ef0896bb965e305083d04087d177937c13a643f2f2346f906ef3f2be8"),
        ),
    ),
    "films": Corpus(
        "American films from Wikipedia, collected by Peter Rust and contributors. The abstracts are under CC BY-SA.",
        "https://raw.githubusercontent.com/prust/wikipedia-movie-data/91ae721d3672e8ef4f15b213c763a634250ef61a/",
        (
            CorpusFile("movies-1900s.json", "5a42dfc3ff83ab30e3982f93f1164114b41e99e73c632c2321a87772959793e5"),
            CorpusFile("movies-1910s.json", "4672fe20aeddfe1c52464efc804ee3091f9e4b5fd385401ff0ce48cf8d367573"),
            CorpusFile("movies-1920s.json", "cb892518d2ffda4f2f11a0bd56f28b102fd0d47e5ae1ba2b2e4cb4e964f8127a"),
            CorpusFile("movies-1930s.json", "b2ffc5608cbeff231408433ad43f873d422b914bebdf408ebe18427c09a9dcb2"),
            CorpusFile("movies-1940s.json", "b4d96fc8b7c36f406e489b6fc017de03dd6a10f4c89a84d2a2a46af74e8b49a3"),
            CorpusFile("movies-1950s.json", "8f566bfec734e93f19f688598e82239556401bde63c226510d71190b30855298"),
            CorpusFile("movies-1960s.json", "a2450179f0744c07960a7840b9a86b5e0d733f7c0136a4ebcb804a63de9dc0a1"),
            CorpusFile("movies-1970s.json", "f9abef01840fc70afd148906c7985fa5548ab1f473520dfa6623a3a397bc4ce3"),
            CorpusFile("movies-1980s.json", "21d0f3c203f77169bb6508225aad4740816a3d7efd9e3bac82e3b812d0569672"),
            CorpusFile("movies-1990s.json", "facf24e3297937022285d064cc069e8bbe02581c3248a87f0b377c045b4fb61d"),
            CorpusFile("movies-2000s.json", "66140e41fe6c79cbb325b6566f156e27fe032a42175f224dfff1b71aa9630207"),
            CorpusFile("movies-2010s.json", "e218edfdd8453cdd938fcb8b07b6b177474b3b18361e3422fdd6480d7e3bf9f9"),
            CorpusFile("movies-2020s.json", "505f0f56ecdca7a2643fb3a811399b885f837e2cbfa9ee95a24b9018073e3eb3"),
        ),
        read_films,
    ),
    "webnlg": Corpus(
        "WebNLG 3.0, by Gardent, Shimorina, Narayan and Perez-Beltrachini (2017), under CC BY-NC-SA 4.0.",
        _WEBNLG,
        (
            CorpusFile(
                "webnlg-v3.0-en.tar", None, f"{_WEBNLG}webnlg-dataset-{_WEBNLG_COMMIT}.tar.gz?path=release_v3.0/en"
            ),
        ),
        read_webnlg,
    ),
}


def corpus_files(name: str, folder: Path | None = None) -> list[Path]:
    """A corpus's files: from `folder`, or else from the cache or upstream."""
    return [fetch(name, CORPORA[name].url, file, folder) for file in CORPORA[name].files]


def fetch(corpus: str, url: str, file: CorpusFile, folder: Path | None) -> Path:
    """The path of one file: in `folder` if that is given, or else downloaded from under `url` to the corpus's cache."""
    if folder is not None:
        return _find(folder, file)
    return _download(file.url or url + file.name, file, cache_folder() / corpus)


def _download(url: str, file: CorpusFile, cache: Path) -> Path:
    try:
        return Path(pooch.retrieve(url, file.sha256 and f"sha256:{file.sha256}", file.name, cache))
    except (OSError, ValueError) as error:  # requests raises kinds of OSError, and a wrong checksum ValueError
        cause = f"the download failed ({error})" if isinstance(error, OSError) else "the checksum is not as expected"
        raise SaybackError(cause, "Try again, or give --from a folder that holds the corpus.", url) from error


def _find(folder: Path, file: CorpusFile) -> Path:
    for path, opener in ((folder / file.name, open), (folder / f"{file.name}.gz", gzip.open)):
        if path.is_file():
            try:
                with opener(path, "rb") as content:
                    checksum = hashlib.sha256(content.read()).hexdigest()
            except (OSError, EOFError, zlib.error) as error:
                raise SaybackError(f"cannot be read ({error})", "Copy it again.", path) from error
            if file.sha256 not in (None, checksum):
                remedy = "Copy it again. To split a file of your own, give its path in place of the corpus's name."
                raise SaybackError("the checksum is not that of the published file", remedy, path)
            return path
    raise SaybackError(f"there is no {file.name} in it", "Give --from the folder that holds the corpus.", folder)
