"""`goforest.analyze`: one call for scripts and notebooks."""
