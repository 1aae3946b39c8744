"""Reads the lines of an SVG drawing. Nothing that a file refers to is opened."""
