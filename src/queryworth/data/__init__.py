"""`Data`, and what is asked of it: sites, periods, listings and authorities."""
