"""Models the .blend files in this folder."""
