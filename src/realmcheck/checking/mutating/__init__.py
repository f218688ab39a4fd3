"""Faults seeded in a model's own TLA+, to find what its checks and invariants cannot see."""
