"""The tours that the suite of `rmm` is made of."""
