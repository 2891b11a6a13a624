"""The astroclf window."""
