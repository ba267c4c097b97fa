"""One short script per page. Nothing here writes SQL or cleans data."""
