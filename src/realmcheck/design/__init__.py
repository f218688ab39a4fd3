"""What a design can give, and how designs are found. See docs/designs.md."""
