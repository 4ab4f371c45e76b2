"""How fast inputs load, and in how much memory.

    python benchmarks/loading.py [--yeast FILE.gaf.gz]

Each case runs in a fresh process, on files made here. Times leave out Python's start and imports.
"""

import contextlib
import gzip
import io
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click
import numpy as np

from goforest.data import load_dataset, load_example
from goforest.data.annotations.reading import read_annotations
from goforest.data.builtin import builtin_annotations
from goforest.errors import InputError
from goforest.io.files import InputFile

BATCH = 100_000


def _timed(work: Callable[[], object]) -> tuple[float, float, float, bool]:
    start, cpu_start, refused = time.perf_counter(), time.process_time(), False
    try:
        work()
    except InputError:
        refused = True
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, time.process_time() - cpu_start, peak / 1e9, refused


def measure(name: str, work: Callable[[], object], repeats: int = 1) -> float:
    runs = []
    for _ in range(repeats):
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
            runs.append(pool.submit(_timed, work).result())
    seconds, cpu, peak, refused = min(runs)
    fate = "  refused" if refused else ""
    print(f"{name:58}{seconds:7.2f} s{cpu:7.2f} CPU s{peak:6.2f} GB{fate}", flush=True)
    return seconds


def goatools_read(path: Path) -> None:
    from goatools.anno.gaf_reader import GafReader

    with contextlib.redirect_stdout(io.StringIO()):
        GafReader(str(path), prt=None)


def pasted(text: str) -> None:
    load_dataset(lists={"hits": InputFile("The pasted text", text.encode())})


def write(path: Path, batches: Iterator[str]) -> Path:
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.writelines(batches)
    return path


def random_links(rows: int, genes: int) -> Iterator[list[tuple[int, str]]]:
    """Genes with terms that are as common as they are in the human annotations."""
    rng, terms = np.random.default_rng(0), builtin_annotations().links["term"].to_numpy()
    for _ in range(rows // BATCH):
        yield list(
            zip(rng.integers(genes, size=BATCH).tolist(), rng.choice(terms, BATCH).tolist(), strict=True)
        )


def gaf(rows: int, genes: int) -> Iterator[str]:
    for links in random_links(rows, genes):
        yield "".join(
            f"DB\tID{g}\tG{g}\tenables\t{term}\tPMID:{i}\tIDA\tDB:{i}\tF\tThe protein of gene {g}\tS{g}|T{g}\t"
            "protein\ttaxon:1\t20250101\tDB\t\t\n"
            for i, (g, term) in enumerate(links)
        )


def gene2go(rows: int, genes: int) -> Iterator[str]:
    """300,000 rows for each taxon, as many as a well-studied species has."""
    for batch, links in enumerate(random_links(rows, genes)):
        yield "".join(
            f"{batch // 3}\t{g}\t{term}\tIEA\tenables\tthe term's name\t-\tFunction\n" for g, term in links
        )


def matrix(rows: int, columns: int, binary: bool) -> Iterator[str]:
    rng = np.random.default_rng(0)
    yield ",".join(["class", *(f"f{column}" for column in range(columns))]) + "\n"
    for row in range(rows):
        cells = (rng.random(columns) < 0.012).astype(int) if binary else rng.normal(size=columns).round(6)
        yield f"{'ab'[row % 2]},{','.join(map(str, cells.tolist()))}\n"


@click.command(help=__doc__)
@click.option(
    "--yeast", type=click.Path(exists=True, path_type=Path), help="A real GAF, to compare with goatools."
)
@click.option("--quick", is_flag=True, help="Leave out the large files.")
def main(yeast: Path | None, quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if yeast:
            plain = folder / "yeast.gaf"  # goatools does not unpack
            plain.write_bytes(gzip.decompress(yeast.read_bytes()))
            ours = measure("Real GAF", partial(read_annotations, plain), 3)
            theirs = measure("Real GAF in goatools", partial(goatools_read, plain), 3)
            print(f"  {theirs / ours:.1f} times as fast")
        measure("The androgen example", partial(load_example, "androgen"), 3)
        symbols = "\n".join(builtin_annotations().genes["symbol"][:15_000:30])
        measure("500 pasted human symbols to a dataset", partial(pasted, symbols), 3)
        if quick:
            return

        file = write(folder / "big.gaf.gz", gaf(2_000_000, 100_000))
        hits = {"hits": [f"G{gene}" for gene in range(500)]}
        measure(
            "GAF, 2 million rows and 100,000 genes, to a dataset",
            partial(load_dataset, lists=hits, annotations=file),
        )
        file = write(folder / "gene2go.gz", gene2go(20_000_000, 20_000))
        hits = {"hits": [str(gene) for gene in range(500)]}
        measure(
            "gene2go, 20 million rows, one taxon, to a dataset",
            partial(load_dataset, lists=hits, annotations=file, taxon=60),
        )
        measure("The same without a taxon", partial(read_annotations, file))
        file = write(folder / "terms.csv.gz", matrix(18_000, 7_500, binary=True))
        measure("CSV matrix, 18,000 by 7,500, 0/1", partial(load_dataset, matrix=file))
        file = write(folder / "numbers.csv.gz", matrix(500, 20_000, binary=False))
        measure("CSV matrix, 500 by 20,000, numbers", partial(load_dataset, matrix=file))
        file = folder / "bomb.gz"
        file.write_bytes(gzip.compress(b"gene,class\n" * 5_000_000) * 200)
        measure("A table that unpacks to 11 GB", partial(load_dataset, labels=file))
        file.write_bytes(
            gzip.compress(next(gaf(BATCH, 1)).partition("\n")[0].join("\n\n").encode() * 500_000) * 800
        )
        measure("A GAF that unpacks to 40 GB", partial(read_annotations, file))


if __name__ == "__main__":
    main()
