"""Driving the dashboard in a browser."""
