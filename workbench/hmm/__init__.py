"""Acoustic models and how they are trained."""
