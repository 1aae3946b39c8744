"""Particle frames, from a child process."""
