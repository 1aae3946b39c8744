"""Xournal++ `.xopp` and Xournal `.xoj`: XML in points, gzipped or in a zip archive."""
