"""Cross-validation, significance tests and simulation."""
