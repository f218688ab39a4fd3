"""The commands that work on models."""
