"""Builds the levels in this folder."""
