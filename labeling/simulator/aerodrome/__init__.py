"""The scenery of the simulated airport: its landmarks, their shapes, and the land around."""
