"""Interactive stepping: one session on the stepper, with a terminal and a page in front of it."""
