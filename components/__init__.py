"""Streamlit widgets, the selection, and the analyses and background jobs that outlive a page."""
