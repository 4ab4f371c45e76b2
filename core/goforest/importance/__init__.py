"""What a forest says about each feature: COMPACT+FV, IPM and the other measures, one module each."""
