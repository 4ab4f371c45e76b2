"""`analyze`, and what it returns."""

import functools
import sys
from os import PathLike
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory
from typing import Any
from warnings import warn

import pandas as pd

from goforest.analysis import Analysis, require_classes, save_analysis, train
from goforest.analysis.state import with_usual_trees
from goforest.api.dashboard import start_dashboard
from goforest.api.inputs import input_options
from goforest.api.plots import Plots
from goforest.data import Dataset, load_dataset
from goforest.data.ends import with_ends
from goforest.errors import InputError
from goforest.forest.settings import ForestSettings
from goforest.io.export import to_excel
from goforest.io.writing import write_whole
from goforest.report.data import describe_sources, input_warnings
from goforest.report.page import render_report
from goforest.report.summary import summary_html, summary_lines
from goforest.report.tables import all_predictions, combinations_table, findings_table, rankings_table
from goforest.report.workbook import result_tables


def analyze(
    genes: Any = None, *, trees: int | None = None, seed: int = 0, n_jobs: int | None = -1, **options: Any
) -> "Results":
    """Find the themes of your genes. The forest grows later, when something needs it.

    Parameters
    ----------
    genes : path, list, dict, Series, DataFrame, AnnData or Dataset
        A file or DataFrame such as DESeq2's result or a table of markers; a list of identifiers; a dict of such
        lists by name; a Series of identifiers, or of each gene's class or score; or an AnnData on which scanpy's
        ``rank_genes_groups`` has run. Leave it out if `options` name the input, as ``example="androgen"`` does.
    trees : int, optional
        The size of each forest. By default it grows until its rankings settle, to at most 9,000.
    seed : int, default=0
        The same seed gives the same forest. The findings do not depend on it.
    n_jobs : int or None, default=-1
        The number of threads; -1 is all cores.
    **options
        Those of `goforest.data.load_dataset`, such as ``background``, ``annotations`` or ``de_fdr``.

    Returns
    -------
    Results
        Tables, figures and a report.

    Raises
    ------
    InputError
        If the input cannot be used. What can be used but deserves a look gives a ``UserWarning``.

    Examples
    --------
    >>> glycolysis = "HK1 HK2 GPI PFKM PFKL PFKP ALDOA TPI1 GAPDH PGK1 PGAM1 ENO1 ENO2 PKM".split()
    >>> result = analyze(glycolysis)
    >>> "GAPDH" in result.findings["members"].iloc[0].split(";")
    True
    """
    if isinstance(genes, Dataset):
        if options:
            raise InputError(f"A Dataset is built already, so it takes no {' or '.join(options)}.")
        dataset = genes
    else:
        given = {} if genes is None else input_options(genes)
        if twice := given.keys() & options.keys():
            raise InputError(
                f"The genes that you gave already set {' and '.join(twice)}. Leave that option out."
            )
        dataset = load_dataset(**given, **options)
    dataset = with_ends(dataset)
    require_classes(dataset, "Findings and rankings")
    for warning in input_warnings(dataset):
        warn(warning, stacklevel=2)
    usual = with_usual_trees(ForestSettings(seed=seed), len(dataset.groups) or 1)
    settings = usual if trees is None else ForestSettings(trees, seed=seed)
    return Results(Analysis.of(dataset, settings), n_jobs)


class Results:
    """What `analyze` found. Its tables hold all groups; its figures are of one.

    Parameters
    ----------
    analysis : Analysis
        With or without a forest; it may come from `goforest.analysis.load_analysis`.
    n_jobs : int or None, default=-1
        The number of threads for growing; -1 is all cores.

    Attributes
    ----------
    plot : Plots
        ``findings()``, ``network()``, ``heatmap()``, ``dots()``, ``graph()``, ``rule()`` and ``tree()``.

    Examples
    --------
    >>> result = analyze(example="androgen", trees=10)
    >>> result.analysis.n_trees
    0
    >>> int(result.rankings["rank"].iloc[0]), result.analysis.n_trees
    (1, 10)
    """

    def __init__(self, analysis: Analysis, n_jobs: int | None = -1) -> None:
        self._groups, self._n_jobs = analysis.groups, n_jobs
        self._dashboard: Popen[str] | None = None
        self.plot = Plots(analysis, self._trained)

    @property
    def analysis(self) -> Analysis:
        """The analysis behind these results, with the forests that have grown so far."""
        return Analysis.of_all(list(self._groups.values()))

    @property
    def groups(self) -> list[str]:
        """The names of the input's comparisons; none if it has only one."""
        return [name for name in self._groups if name]

    @functools.cached_property
    def findings(self) -> pd.DataFrame:
        """A row for each significant term of each class, as in findings.tsv. ``lead == 1`` marks the themes."""
        return findings_table(self.analysis)

    @functools.cached_property
    def rankings(self) -> pd.DataFrame:
        """A row for each class and term, as in rankings.tsv. It needs the forests."""
        return rankings_table(self._all_trained())

    @functools.cached_property
    def combinations(self) -> pd.DataFrame:
        """A row for each pair or triple of terms that says more together, as in combinations.tsv. Often it has none."""
        return combinations_table(self.analysis)

    @functools.cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each gene and class, with its probability, as in predictions.tsv. It needs the forests."""
        return all_predictions(self._all_trained())

    def save(self, path: str | PathLike[str]) -> None:
        """Save the analysis with its forests or, if `path` ends in ``.xlsx``, its tables as a workbook."""
        if (file := Path(path)).suffix.lower() == ".xlsx":
            write_whole(file.parent, {file.name: to_excel(result_tables(self._all_trained()))})
        else:
            save_analysis(self._all_trained(), file)

    def report(self, path: str | PathLike[str], *, with_background: bool = False) -> None:
        """Write the report, as one HTML file. `with_background` gives the background class its part too."""
        page = render_report(self._all_trained(), with_background=with_background)
        write_whole(Path(path).parent, {Path(path).name: page.encode()})

    def explore(self, *, port: int | None = None, open_browser: bool = True, wait: bool | None = None) -> str:
        """Open the dashboard on a copy of this analysis. It runs until Python ends, or this is called again.

        Parameters
        ----------
        port : int, optional
            By default, the first free one from 8501.
        open_browser : bool, default=True
            Whether to open it in a browser.
        wait : bool, optional
            Whether to return only once the dashboard is stopped. By default a script waits, and a notebook does not.

        Returns
        -------
        str
            Its link, which shows every saved analysis, so keep it to yourself.
        """
        if self._dashboard:
            self._dashboard.terminate()
            self._dashboard.wait()
        with TemporaryDirectory() as folder:
            self.save(saved := Path(folder) / "analysis.goforest")
            self._dashboard, address = start_dashboard(saved, port, open_browser)
        if not hasattr(sys, "ps1") if wait is None else wait:  # only an interactive Python has a prompt
            print(f"GO Forest is at {address}\nCtrl+C stops it.", flush=True)
            self._dashboard.wait()
        return address

    def __repr__(self) -> str:
        dataset = self.analysis.dataset
        return "\n".join([dataset.name, *summary_lines(self.analysis), describe_sources(dataset)])

    def _repr_html_(self) -> str:
        return summary_html(self.analysis)

    def _trained(self, group: str) -> Analysis:
        self._groups[group] = train(self._groups[group], n_jobs=self._n_jobs)
        return self._groups[group]

    def _all_trained(self) -> Analysis:
        return Analysis.of_all([self._trained(group) for group in self._groups])
