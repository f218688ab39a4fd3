"""The `bench` command and its measurements."""
