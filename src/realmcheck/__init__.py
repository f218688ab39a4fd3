"""An executable formal model of Arm CCA."""
