"""The report that every process fills, and the formats of its files."""
