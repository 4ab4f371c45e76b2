"""Tests of whether a term is over-represented in a class. They need no forest."""
