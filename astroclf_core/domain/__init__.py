"""Frozen values and the errors. Nothing here touches a project."""
