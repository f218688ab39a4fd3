"""From the rows of a manifest to verdicts."""
