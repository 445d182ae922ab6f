"""Word error counts, their uncertainty, and tests of a difference between systems."""
