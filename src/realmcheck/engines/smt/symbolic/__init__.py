"""TLA+ values and operators on first-order terms."""
