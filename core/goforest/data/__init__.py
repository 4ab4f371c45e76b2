"""Readers, the ontology, identifier matching and dataset building."""

from goforest.data.dataset import SURVIVAL, TOTAL, Dataset, Source
from goforest.data.examples import EXAMPLES, load_example
from goforest.data.loading import load_dataset
from goforest.data.ontology.graph import Ontology
from goforest.data.report import InputReport

__all__ = [
    "EXAMPLES",
    "SURVIVAL",
    "TOTAL",
    "Dataset",
    "InputReport",
    "Ontology",
    "Source",
    "load_dataset",
    "load_example",
]
