"""DuckDB and Spark, for tables too large to hold: search logs, and traffic by day."""
