"""Simulated storm videos whose flashes are known frame by frame."""
