"""Questions that a command asks before it runs."""
