"""What the window is showing, apart from how."""
