"""Kernel machines: support and relevance vector classifiers, and their calibration."""
