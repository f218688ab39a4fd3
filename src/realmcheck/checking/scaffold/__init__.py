"""The start of a user's own design."""
