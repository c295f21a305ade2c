"""Seeded generators with known truth, for the demo, docs, tests and benchmarks."""
