"""Wet-ink smoothing and token means."""
