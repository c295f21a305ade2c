"""Time series as the methods take them."""
