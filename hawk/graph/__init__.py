"""Causal graphs, and what the user knows of them."""
