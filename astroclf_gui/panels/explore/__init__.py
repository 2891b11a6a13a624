"""Explore: the map of the features, and plots of catalogue columns."""
