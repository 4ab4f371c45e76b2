"""The model organisms whose current annotations can be downloaded."""

from typing import NamedTuple

from goforest.errors import InputError
from goforest.phrases import some


class Organism(NamedTuple):
    species: str
    taxon: str
    file: str
    gene_info_folder: str = ""  # NCBI's. Human and mouse names are built in, and pombe has no file.


ORGANISMS = {
    "human": Organism("Homo sapiens", "9606", "HUMAN-uniprot.gaf.gz"),
    "mouse": Organism("Mus musculus", "10090", "MOUSE-mod.gaf.gz"),
    "rat": Organism("Rattus norvegicus", "10116", "RAT-mod.gaf.gz", "Mammalia"),
    "zebrafish": Organism("Danio rerio", "7955", "DANRE-mod.gaf.gz", "Non-mammalian_vertebrates"),
    "fly": Organism("Drosophila melanogaster", "7227", "DROME-mod.gaf.gz", "Invertebrates"),
    "worm": Organism("Caenorhabditis elegans", "6239", "CAEEL-mod.gaf.gz", "Invertebrates"),
    "yeast": Organism("Saccharomyces cerevisiae", "559292", "YEAST-mod.gaf.gz", "Fungi"),
    "pombe": Organism("Schizosaccharomyces pombe", "284812", "SCHPO-mod.gaf.gz"),
    "arabidopsis": Organism("Arabidopsis thaliana", "3702", "ARATH-mod.gaf.gz", "Plants"),
}
# Databases file the yeasts under either the species or its reference strain.
_REFERENCE_STRAINS = {"4932": ORGANISMS["yeast"].taxon, "4896": ORGANISMS["pombe"].taxon}


def usual_taxon(taxon: str) -> str:
    """The one number that stands for an organism that has several."""
    return _REFERENCE_STRAINS.get(taxon, taxon)


def taxon_numbers(taxon: str) -> list[str]:
    """Every number of the organism with this usual taxon."""
    return [taxon, *(species for species, strain in _REFERENCE_STRAINS.items() if strain == taxon)]


def find_organism(name: str) -> str:
    """The key in ORGANISMS for a common name, a species name or a taxon number."""
    for common, organism in ORGANISMS.items():
        if usual_taxon(name.strip().lower()) in (common, organism.species.lower(), organism.taxon):
            return common
    raise InputError(f"Unknown organism {name}. Choose from {some(ORGANISMS, 20)}.")


def describe_taxon(taxon: str) -> str:
    common = [name for name, organism in ORGANISMS.items() if organism.taxon == taxon]
    return f"{taxon} ({common[0]})" if common else taxon
