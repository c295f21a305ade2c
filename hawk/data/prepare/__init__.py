"""From what was read to what a method needs."""
