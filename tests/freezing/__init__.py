"""Builds the projects in `frozen/`."""
