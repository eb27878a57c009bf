"""Pixels and rules. No Django and no torch, so commands that need neither start at once."""
