"""Searcher segments (Jerath, Ma and Park)."""
