"""Measurements of the product on real and generated data."""
