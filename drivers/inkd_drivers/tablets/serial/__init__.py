"""Tablets on a serial port: ISDV4 and Wacom IV."""
