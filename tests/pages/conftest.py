import functools
import sys

import pytest

from goforest.server import store
from tests.support.pages import Visitor


@pytest.fixture
def visitor(tmp_path, monkeypatch):
    """The first user of a new server."""
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path / "analyses"))
    monkeypatch.setattr(store, "_make_store", functools.cache(store.Store))
    # Streamlit makes the page the main module, which the worker processes of later tests would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    yield Visitor()
    store.store().close()
