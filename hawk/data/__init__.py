"""From the user's files to what the methods take."""
