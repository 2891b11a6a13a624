"""The parts of the window. They share a workspace and never import each other."""
