"""What the designs with an EL3 monitor share."""
