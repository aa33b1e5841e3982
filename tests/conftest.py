import json
import os
import shutil
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from filelock import FileLock
from hypothesis import settings

import sayback
from sayback.checking.judge.loading import SHIPPED, open_judge
from sayback.cli import main
from sayback.text.language import ENGLISH, UNKNOWN
from tests import houses
from tests.browsing import CHROMIUM, browser, visit  # noqa: F401
from tests.corpus import PAIRS, RECORDS, TEXTS, TINY

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")
os.environ["SAYBACK_JUDGE"] = "none"  # a test that needs a judge names one
torch.set_num_threads(1)  # these networks are too small to gain from more

SHARED = Path(__file__).parents[2] / "shared" / "data"


SLOWEST = [
    "test_distributed",
    "test_networks",
    "test_tutorial",
    "test_examples",
    "test_metrics",
    "test_triples",
    "test_judge",
]
SLOW_FIXTURES = {"trained", "grounded", "corpora", "browser", "shipped"}


def unavailable(reason):
    """Skip a test for want of something that CI installs or downloads. In CI, fail it, since the setup is broken."""
    if os.environ.get("CI"):
        pytest.fail(f"{reason}. No test may be skipped for that in CI.", pytrace=False)
    pytest.skip(reason)


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(is_there, reason): skipped without something, but failed if CI is set")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        if not marker.args[0]:
            unavailable(marker.kwargs["reason"])
    if "browser" in getattr(item, "fixturenames", ()) and not CHROMIUM:
        unavailable("there is no Chromium on PATH")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that train, and those marked slow")


def pytest_collection_modifyitems(config, items):
    """Slow files first, so that no process is left to finish one alone."""
    items.sort(key=lambda item: SLOWEST.index(item.path.stem) if item.path.stem in SLOWEST else len(SLOWEST))
    if config.getoption("quick"):
        items[:] = [i for i in items if not i.get_closest_marker("slow") and SLOW_FIXTURES.isdisjoint(i.fixturenames)]


@pytest.fixture(scope="session", autouse=True)
def _no_training_if_quick(pytestconfig):
    with pytest.MonkeyPatch.context() as patch:
        if pytestconfig.getoption("quick"):
            patch.setattr("sayback.training.run.Run.begin", lambda *_: pytest.skip("it trains"))
        yield


@pytest.fixture(autouse=True)
def _few_counted_texts(monkeypatch):
    """Counting wordings is most of a short run's time. The models that tests share count as many as a user's."""
    monkeypatch.setattr("sayback.grounded.training.judged_wordings._COUNTED", 30)


def once(tmp_path_factory, name, train):
    """A model's folder, trained by whichever process asks first."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with FileLock(f"{folder}.lock"):
        if not (folder / "model.json").exists():
            train(out=folder, quiet=True)
    return folder


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAYBACK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The folder of a model that has learned the test corpus by heart. Not to be changed."""
    config = TINY | {"joint": {"warm_up_epochs": 95}, "training": TINY["training"] | {"validate_every": 100}}
    train = partial(sayback.train, PAIRS, RECORDS, TEXTS, method="joint", steps=400, config=config, device="cpu")
    return once(tmp_path_factory, "trained", train)


@pytest.fixture(scope="session")
def grounded(tmp_path_factory):
    """The folder of a grounded model of the houses. Not to be changed."""
    config = {"grounded": {"reader_steps": 350}, "network": {"hidden": 96, "embedding": 48}}
    pairs = [houses.MISLABELLED, *houses.PAIRS]
    train = partial(sayback.train, pairs, houses.RECORDS, houses.TEXTS, steps=400, config=config)
    return once(tmp_path_factory, "grounded", train)


@pytest.fixture(scope="session")
def model(trained):
    return sayback.load(trained)


@pytest.fixture
def copy_of_trained(trained, tmp_path):
    return Path(shutil.copytree(trained, tmp_path / "copy"))


@pytest.fixture(scope="session")
def shipped():
    """The shipped judge's folder, to give as `judge`, with both of its bases downloaded."""
    try:
        for language in (ENGLISH, UNKNOWN):
            open_judge(SHIPPED, language, torch.device("cpu"))
    except sayback.SaybackError as error:
        unavailable(str(error))
    return SHIPPED


@pytest.fixture
def corpora():
    if not SHARED.is_dir():
        pytest.skip("the public corpora are not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """From "t5", "flan" or "bart" to the folder of a tiny model of that form."""
    from tests.tiny_models import save_model

    return cache(lambda kind: str(save_model(kind, tmp_path_factory.mktemp(kind))))
