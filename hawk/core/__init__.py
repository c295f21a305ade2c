"""What every part needs: options, declarations, errors, limits and threads."""
