"""Simulated sites and search logs."""
