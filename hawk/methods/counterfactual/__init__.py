"""What one case would have been under an intervention, and the average effect."""
