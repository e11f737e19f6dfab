"""The click curve."""
