"""The random moves of the Host, of Realms, and of the worlds that call EL3."""
