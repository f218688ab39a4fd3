"""Plans for the device commands, in families."""
