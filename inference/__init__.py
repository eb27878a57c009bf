"""Models: recipes, training, prediction and metrics. Torch is imported only where one runs."""
