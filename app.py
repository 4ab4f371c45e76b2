"""GO Forest's dashboard. Start it with `goforest`, or with `streamlit run app.py`."""

from components.shell.navigation import run_app

run_app()
