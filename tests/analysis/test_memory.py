"""The largest forest that the refusal advises stays within the limit."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from goforest import InputError
from goforest.analysis import Analysis, train
from goforest.analysis.training import check_growth, grow_in_stages
from goforest.forest import memory
from goforest.forest.settings import ForestSettings
from tests.support.samples import go_dataset, trained

LIMIT, THREADS, PROGRAM = 400 * 2**20, 32 * 2**20, 96 * 2**20

# It has a process to itself, whose peak Linux can reset. What the program has at first is not counted.
SCRIPT = f"""
import json, re
from pathlib import Path
import numpy as np, pandas as pd
from click.testing import CliRunner
from goforest.analysis import Analysis, load_analysis
from goforest.analysis.training import grow_in_stages, preview_stages
from goforest.cli import main
from goforest.data import load_dataset
from goforest.forest import memory
from goforest.forest.settings import ForestSettings

def status(name):
    return int(re.search(name + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024

def rank(options):
    return CliRunner().invoke(main, f"rank --matrix matrix.csv --out out --jobs 4 {{options}}".split())

def in_stages():
    analysis = Analysis.of(load_dataset(matrix="matrix.csv"), ForestSettings(most))
    for model in grow_in_stages(analysis, preview_stages(most), n_jobs=4):
        shown = model
    return shown.trees.nbytes

table = pd.DataFrame(np.random.default_rng(0).random((1800, 60)) < 0.2, dtype=int).add_prefix("t")
table.assign(**{{"class": [f"c{{i % 45}}" for i in range(1800)]}}).to_csv("matrix.csv", index=False)
rank("--trees 2"), load_analysis("out/analysis.goforest")
memory.MAX_BYTES, memory.THREADS_BYTES, memory.PROGRAM_BYTES = {LIMIT}, {THREADS}, {PROGRAM}
Path("/proc/self/clear_refs").write_text("5")
start = status("VmRSS")
most = int(re.search("at most ([0-9,]+) trees", rank("--trees 9000").stderr)[1].replace(",", ""))
steps = {{
    "rank": lambda: rank(f"--trees {{most}}").exit_code,
    "rank over another forest": lambda: rank(f"--trees {{most}} --seed 1").exit_code,
    "open": lambda: load_analysis("out/analysis.goforest").n_trees - most,
    "grow in stages": in_stages,
}}
print(json.dumps({{name: (step(), status("VmHWM") - start) for name, step in steps.items()}}))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak from /proc")
def test_the_advised_forest_is_grown_saved_replaced_and_opened_within_the_limit(tmp_path):
    found = json.loads(subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path))
    print(found)
    *failures, forest_bytes = (answer for answer, _ in found.values())
    assert failures == [0, 0, 0]
    assert forest_bytes > 0.5 * LIMIT  # so a second copy would not fit
    assert {name: peak for name, (_, peak) in found.items() if peak > LIMIT} == {}


def test_growing_more_counts_the_forest_that_is_there(monkeypatch):
    analysis = trained()
    monkeypatch.setattr(memory, "MAX_BYTES", memory.PROGRAM_BYTES + memory.THREADS_BYTES + 10**8)
    n_trees = 10**8 * analysis.n_trees // analysis.trees.nbytes - analysis.n_trees // 2
    memory.check_size(analysis.trees, n_trees)
    with pytest.raises(InputError, match="past the limit"):
        check_growth(analysis, n_trees)


def test_stages_of_any_size_give_the_same_trees():
    start = train(Analysis.of(go_dataset(), ForestSettings(3)))
    models = list(grow_in_stages(replace(start, settings=ForestSettings(200)), [10, 28, 90, 200]))
    for model, size in zip(models, [10, 28, 90, 200], strict=True):
        for ours, theirs in zip(model.trees, trained().trees.take(0, size), strict=True):
            np.testing.assert_array_equal(ours, theirs)
