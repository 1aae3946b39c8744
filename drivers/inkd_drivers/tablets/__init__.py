"""Pens and tablets."""
