"""Rank forecasts."""
