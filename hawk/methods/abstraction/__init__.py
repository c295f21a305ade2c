"""Causal abstraction learning (after Zennaro et al. 2023)."""
