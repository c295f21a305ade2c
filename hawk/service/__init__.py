"""The job queue, and the ways to reach it."""
