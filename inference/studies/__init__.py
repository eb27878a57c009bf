"""The papers' studies: grids of recipes over the one trainer, and their reports."""
