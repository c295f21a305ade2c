"""Findings as figures. Each maker takes a Finding and returns a matplotlib Figure."""
