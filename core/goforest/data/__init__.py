"""Readers, the ontology, identifier matching and dataset building."""

from goforest.data.dataset import Dataset, Source
from goforest.data.ontology import Ontology

__all__ = ["Dataset", "Ontology", "Source"]
