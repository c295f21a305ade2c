"""Files as they come, into pandas and xarray."""
