"""Paints the PNG files in this folder."""
