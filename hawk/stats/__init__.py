"""Statistics that several processes share."""
