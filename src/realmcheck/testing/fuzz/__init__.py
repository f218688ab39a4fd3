"""Random sequences of calls, steered by the model, run on a target and judged."""
