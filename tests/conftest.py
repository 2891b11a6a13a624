import os
import shutil
import socket

import pytest

from astroclf_core import Project, build_demo
from tests.samples import write_encoder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests already run one to a core


def pytest_collection_modifyitems(items):
    """The longest go first, so that no core waits for them at the end."""
    items.sort(key=lambda item: item.path.parent.name != "real_data")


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
def project(tmp_path):
    with Project.create(tmp_path / "project") as created:
        yield created


@pytest.fixture(scope="session")
def built_demos(tmp_path_factory):
    """Small trained demo projects, each built once. Tests that write use `demo`."""
    folders = {}

    def built(kind):
        if kind not in folders:
            folders[kind] = build_demo(tmp_path_factory.mktemp(kind), kind, count=160)
        return folders[kind]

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
