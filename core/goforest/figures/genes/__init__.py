"""Figures of a class's genes and their terms, as in enrichplot."""
