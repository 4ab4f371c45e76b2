"""Bytes to tables and back: packed files, delimited text, Excel, Parquet, exports and safe writing."""
