"""What work on a page would gain, in clicks."""
