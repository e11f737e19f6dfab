"""The web page: keep projects, call the library, show."""
