"""Files fetched on request and kept in the data folder."""

import hashlib
import os
from pathlib import Path

from goforest.errors import InputError
from goforest.folders import data_folder

PAPER_URL = "https://fabiofabris.github.io/bioinfo2018/"
PAPER_FILES = {
    "go_expression.arff.zip": "fe58b8cbc550aec86f16341d352882d989d174aa3687d5e1b82c6a7853286ef1",
    "web/features.xml": "4ec49365a2374b5407ebb119b6d5f347a36998032ac7731c9f0f053725da5416",
    "web/instances.xml": "bc66fe06be34be2a9ecd74eccfcd2f7ec24256450c0b699d3ba8b2fe692e0be3",
}
_TIMEOUT = (10, 60)  # seconds to connect, and between two pieces of the body


class DownloadError(InputError):
    """A file could not be fetched."""


def fetch(url: str, path: Path, sha256: str | None = None) -> Path:
    """Download `url` to `path`, unless it is there already with the right checksum."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    # GO's servers refuse Python's default user agent.
    downloader = pooch.HTTPDownloader(headers={"User-Agent": "goforest"}, timeout=_TIMEOUT)
    try:
        return Path(pooch.retrieve(url, sha256, fname=path.name, path=path.parent, downloader=downloader))
    except requests.HTTPError as error:
        assert error.response is not None
        cause = f"the server answered {error.response.status_code} {error.response.reason}."
    except requests.exceptions.ChunkedEncodingError:
        cause = "the download was cut off."
    except requests.RequestException:
        cause = "the server cannot be reached; is there a network connection?"
    except ValueError:
        cause = "the file that arrived has the wrong checksum."
    except OSError as error:
        cause = f"the folder {path.parent} cannot be written to ({error.strerror})."
    raise DownloadError(f"Could not download {url}: {cause}")


def paper_is_downloaded() -> bool:
    """Whether the paper's files are in the data folder and whole, so that using them fetches nothing."""
    paths = {data_folder() / Path(name).name: sha256 for name, sha256 in PAPER_FILES.items()}
    return all(
        path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == paths[path] for path in paths
    )


def paper_files() -> list[Path]:
    """The paper's matrix, term names and gene names. `GOFOREST_PAPER_URL` names a mirror."""
    base = os.environ.get("GOFOREST_PAPER_URL", PAPER_URL).rstrip("/")
    urls = {f"{base}/{name}": sha256 for name, sha256 in PAPER_FILES.items()}
    try:
        return [fetch(url, data_folder() / Path(url).name, sha256) for url, sha256 in urls.items()]
    except DownloadError as error:
        raise DownloadError(
            f"{error} To work offline, fetch {', '.join(urls)} elsewhere and put the three files in {data_folder()} "
            "(GOFOREST_DATA names another folder)."
        ) from error
