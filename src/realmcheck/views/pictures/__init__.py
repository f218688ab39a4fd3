"""What a state looks like, as plain data that the terminal, the page and the report all draw."""
