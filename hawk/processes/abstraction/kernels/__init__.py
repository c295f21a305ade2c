"""Compiled searches over maps of states."""
