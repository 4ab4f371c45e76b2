"""From the identifiers that people write to the genes that they mean."""
