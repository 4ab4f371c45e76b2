"""What a forest says about features: COMPACT+FV, IPM and rules."""
