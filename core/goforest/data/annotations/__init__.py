"""Genes' terms, from GAF, GPAD, gene2go, GMT, tables and downloads."""
