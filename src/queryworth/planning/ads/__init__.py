"""Advice on ads: what the account wastes, and which keywords to try."""
