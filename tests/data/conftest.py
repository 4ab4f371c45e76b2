import pytest

from tests.support.study import Study, local_site


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """An empty data folder, and no address that could be fetched from."""
    monkeypatch.setenv("GOFOREST_DATA", str(tmp_path / "data folder"))
    for name in ("GOFOREST_PAPER_URL", "GOFOREST_GAF_URL", "GOFOREST_OBO_URL", "GOFOREST_GENE_INFO_URL"):
        monkeypatch.setenv(name, "nowhere:")


@pytest.fixture
def site(monkeypatch, offline):
    with local_site() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
