"""Holds the Sail model against other accounts of the architecture."""
