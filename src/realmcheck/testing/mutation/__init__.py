"""How many faults, seeded by machine in the reference firmware, the generated suites catch."""
