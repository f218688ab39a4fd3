"""From diverging logs to one finding for each cause."""
