"""The Data page: its inputs, and the input report."""
