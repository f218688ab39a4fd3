"""The tools that read TLA+: TLC, its evaluator as the stepper, and Apalache."""
