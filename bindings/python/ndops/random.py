"""Seeded random numbers."""
