"""Compiled code for the verdict."""
