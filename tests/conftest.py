import gc
import os
import shutil
import socket
from functools import partial
from unittest.mock import patch

import pytest
from filelock import FileLock

from astroclf_core import Project, build_demo, train
from tests.samples import LIGHT_ENSEMBLE, write_encoder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests already run one to a core
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")


def pytest_addoption(parser):
    parser.addoption(
        "--whole-sets", action="store_true", help="Test on all of each real set, and not a part."
    )


def pytest_collection_modifyitems(items):
    """The longest go first, so that no core waits for them at the end."""
    gc.freeze()  # each collection would otherwise go through all that torch has imported
    longest = ("test_recipe_contract", "test_journeys", "test_observatory", "test_sunspots")
    items.sort(key=lambda item: (item.path.stem not in longest, item.path.parent.name != "window"))


@pytest.fixture(scope="session", autouse=True)
def tiny_encoder(tmp_path_factory):
    """An empty folder of weights, so that the user's own play no part. Calling this adds `tiny`."""
    folder = tmp_path_factory.mktemp("weights")
    os.environ["ASTROCLF_WEIGHTS"] = str(folder)

    def add():
        if not (folder / "tiny").exists():
            write_encoder(folder / "tiny")
        return folder / "tiny"

    return add


@pytest.fixture(autouse=True)
def no_network(monkeypatch, request):
    connect = socket.socket.connect

    def refuse(self, address):
        is_local = isinstance(address, str) or address[0] == "127.0.0.1"
        if is_local and request.node.get_closest_marker("loopback"):
            return connect(self, address)
        pytest.fail(f"something tried to reach {address}")

    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.fixture
def is_whole(request):
    return request.config.getoption("--whole-sets")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project") as created:
        yield created


@pytest.fixture(scope="session")
def built_demos(tmp_path_factory):
    """Small trained demo projects, each built once. Tests that write use `demo`."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def built(kind):
        light = partial(train, settings=LIGHT_ENSEMBLE if kind == "supernovae" else {})
        with FileLock(shared / f"{kind}.lock"), patch("astroclf_core.workflows.demo.train", light):
            if not Project.exists(shared / kind):
                build_demo(shared / kind, kind, count=160)
        return shared / kind

    return built


@pytest.fixture
def demo(built_demos, tmp_path):
    """Opens a private copy of a trained demo project."""
    opened = []

    def copy(kind="galaxies"):
        folder = shutil.copytree(built_demos(kind), tmp_path / f"{kind}-{len(opened)}")
        opened.append(Project.open(folder))
        return opened[-1]

    yield copy
    for each in opened:
        each.close()
