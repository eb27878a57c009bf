"""Visibility from camera pictures: landmarks, sighting, picture quality and the reporting rules."""
