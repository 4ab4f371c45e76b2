"""Functions from results to plotly figures, for the pages and the report alike."""
