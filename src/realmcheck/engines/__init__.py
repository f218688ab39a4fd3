"""The tools that give a model its meaning, and the processes that run them."""
