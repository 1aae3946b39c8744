"""The work of the commands in devices.py."""
