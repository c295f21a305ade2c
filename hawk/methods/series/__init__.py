"""What the time-series methods share."""
