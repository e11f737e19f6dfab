"""What each address of the page does."""
