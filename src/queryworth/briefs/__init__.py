"""What to write on a page."""
