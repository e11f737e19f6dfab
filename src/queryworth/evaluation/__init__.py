"""Tests of the forecasts, which need no plan."""
