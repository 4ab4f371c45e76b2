"""The parts of the pages that look into a forest."""
