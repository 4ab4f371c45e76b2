"""Cross-validation, its metrics and its baselines."""
