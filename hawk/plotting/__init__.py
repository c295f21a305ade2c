"""The style, and the figures that several processes share."""
