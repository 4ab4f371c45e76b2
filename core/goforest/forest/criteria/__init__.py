"""The split rules."""
