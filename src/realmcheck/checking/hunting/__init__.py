"""Deep searches for flaws that no check was written for."""
