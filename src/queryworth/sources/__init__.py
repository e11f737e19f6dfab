"""Files, vendor formats and services, read into tables."""
