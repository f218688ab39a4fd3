"""From stimuli to a log: building a firmware, driving it, and testing its port."""
