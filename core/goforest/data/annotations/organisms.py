"""The model organisms whose current annotations can be downloaded."""

from typing import NamedTuple

from goforest.errors import InputError
from goforest.phrases import some


class Organism(NamedTuple):
    species: str
    taxon: str
    file: str


ORGANISMS = {
    "human": Organism("Homo sapiens", "9606", "HUMAN-uniprot.gaf.gz"),
    "mouse": Organism("Mus musculus", "10090", "MOUSE-mod.gaf.gz"),
    "rat": Organism("Rattus norvegicus", "10116", "RAT-mod.gaf.gz"),
    "zebrafish": Organism("Danio rerio", "7955", "DANRE-mod.gaf.gz"),
    "fly": Organism("Drosophila melanogaster", "7227", "DROME-mod.gaf.gz"),
    "worm": Organism("Caenorhabditis elegans", "6239", "CAEEL-mod.gaf.gz"),
    "yeast": Organism("Saccharomyces cerevisiae", "559292", "YEAST-mod.gaf.gz"),
    "pombe": Organism("Schizosaccharomyces pombe", "284812", "SCHPO-mod.gaf.gz"),
    "arabidopsis": Organism("Arabidopsis thaliana", "3702", "ARATH-mod.gaf.gz"),
}
# NCBI's folder for each gene_info that is downloaded. Human and mouse names are built in, and pombe has no file.
GENE_INFO_FOLDERS = {
    "rat": "Mammalia",
    "zebrafish": "Non-mammalian_vertebrates",
    "fly": "Invertebrates",
    "worm": "Invertebrates",
    "yeast": "Fungi",
    "arabidopsis": "Plants",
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
