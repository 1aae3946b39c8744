"""Levels running text in an alphabet that is written from left to right.

Lengths with no unit in their name are in x-heights.
"""
