"""Worker threads, as Qt signals."""
