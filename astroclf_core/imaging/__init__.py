"""Pixels for the eye and for the model."""
