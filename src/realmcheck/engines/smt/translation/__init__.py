"""From the tree of a model to formulas about an arbitrary state and its steps."""
