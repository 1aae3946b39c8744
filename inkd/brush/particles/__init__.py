"""Ink that flows from a stroke as particles: see docs/particles.md. Importing this loads numba.

Ink is rows of x, y, t, pressure, tilt_x, tilt_y, width, as inkd publishes them. Live:

    system = ParticleSystem(budget=3000, seed=0)
    system.pour("stroke id", rows, "#1c2333ff")  # and again as the stroke gains rows
    system.step()  # a sixtieth of a second
    particles = unpack_particles(system.frame())  # from inkd_protocols.particles

For whole strokes whose `t` runs across them all, `animate` yields a frame for every step.
"""

from inkd.brush.particles.system import ParticleSystem, animate

__all__ = ["ParticleSystem", "animate"]
