"""The notebooks' panels: a module for each notebook, on the machinery of ``panel``."""
