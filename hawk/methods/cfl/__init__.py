"""Causal feature learning (after Chalupka, Perona and Eberhardt 2015)."""
