"""Figures. Each function takes data and an optional ``ax``, and returns the axes it drew on."""
