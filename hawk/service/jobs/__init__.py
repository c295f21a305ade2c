"""Jobs: a queue in a database, and engines that run them. Nothing here knows of HTTP routes."""
