"""Fixtures, oracles and drivers that several tests share."""
