"""What the designs with RMM 1.0's interface share."""
