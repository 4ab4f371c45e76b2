"""The GO graph and trees, as SVG."""
