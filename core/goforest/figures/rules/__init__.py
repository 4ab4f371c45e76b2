"""Short rules and the summary tree, in words and as figures."""
