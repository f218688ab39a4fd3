"""Results and traces in words."""
