"""Displays that know no project."""
