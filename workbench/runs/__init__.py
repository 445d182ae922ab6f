"""Headless work: run folders, executed notebooks, reports and sweeps."""
