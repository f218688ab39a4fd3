"""From a log to a verdict."""
