"""The label formats. Each is a function from a `LabelTable` to `Labels`, or to None for another kind of table."""
