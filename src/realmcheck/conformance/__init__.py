"""Holding firmware against the models: generate, lower, run, validate."""
