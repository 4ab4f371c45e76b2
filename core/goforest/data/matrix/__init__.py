"""A ready matrix of rows by features."""
