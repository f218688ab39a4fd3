"""What a solver finds in the Sail model: proofs, and a vector for each path."""
