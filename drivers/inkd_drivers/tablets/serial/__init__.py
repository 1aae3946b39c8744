"""Tablets on a serial port: ISDV4 and Wacom IV."""

from inkd_drivers.tablets.serial.device import open_isdv4, open_wacom4

__all__ = ["open_isdv4", "open_wacom4"]
