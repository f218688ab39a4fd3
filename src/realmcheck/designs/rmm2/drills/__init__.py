"""Plans for all that 2.0 has and 1.0 lacks. None says what a firmware should answer."""
