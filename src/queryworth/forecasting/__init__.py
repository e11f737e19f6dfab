"""Clicks month by month with nothing done, for keywords, pages and the site."""
