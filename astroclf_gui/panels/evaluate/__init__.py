"""Evaluate: how good a run is, from several sides."""
