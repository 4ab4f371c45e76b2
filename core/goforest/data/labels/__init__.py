"""The user's genes and their classes, from lists, tables and test results."""
