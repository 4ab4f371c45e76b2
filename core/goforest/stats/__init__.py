"""Significance tests that grow forests, and their calibration."""
