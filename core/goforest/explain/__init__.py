"""A forest's rules: their paths, their groups and their genes."""
