"""Tokens, relevance and addresses."""
