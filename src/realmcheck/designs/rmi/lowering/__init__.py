"""From the steps of a trace to stimuli at real sizes."""
