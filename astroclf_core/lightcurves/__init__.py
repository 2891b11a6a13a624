"""Gaussian-process fits of light curves, and features from them."""
