"""Nagpal and Petersen's joint model, and its measures."""
