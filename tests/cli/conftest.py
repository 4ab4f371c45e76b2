import pandas as pd
import pytest
from click.testing import CliRunner

from goforest.cli import main
from tests.support.samples import go_dataset


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path / "analyses"))
    dataset = go_dataset()
    table = pd.DataFrame(dataset.X.toarray().astype(int), columns=dataset.features["term"])
    table.assign(**{"class": dataset.y}).to_csv("matrix.csv", index=False)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)
