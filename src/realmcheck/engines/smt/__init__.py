"""Translates TLA+ for Z3, and proves inductive invariants with it. See docs/proofs.md."""
