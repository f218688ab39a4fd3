"""From a model and a target to findings."""
