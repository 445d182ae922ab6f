"""Graphs, the decoder that searches them, and what can be done with its lattices."""
