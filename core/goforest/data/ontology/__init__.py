"""The Gene Ontology, and its OBO files."""
