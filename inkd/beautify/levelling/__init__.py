"""Straight lines and even spacing, for running text only."""
