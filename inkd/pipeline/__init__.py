"""Joins the parts for the daemon, the commands and the Python API. No I/O, no clock."""
