"""The explorer at a prompt."""
