"""The web page, made from the catalogue."""
