"""Findings as the bytes of files."""
