"""PCMCI+ in every cell of a field."""
