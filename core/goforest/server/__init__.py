"""The dashboard's open analyses, their owners and their jobs, without Streamlit."""
