"""GO Forest: random forests on GO-annotated genes, and the terms and rules behind them."""
