"""Which listings are the same company."""
