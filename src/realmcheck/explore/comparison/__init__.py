"""A trace beside what a firmware does with it."""
