"""The web server: its routes, its log, and starting and stopping it."""
