"""PCMCI+ and its scores, compiled for many cells."""
