"""The Sail model: its proofs, its vectors, and how it compares with others."""
