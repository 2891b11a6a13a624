"""Splits, calibration and scores."""
