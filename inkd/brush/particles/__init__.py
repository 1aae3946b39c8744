"""Ink that flows from a stroke as particles: see docs/particles.md. Importing this loads numba.

Any ink will do, as rows of x, y, t, pressure, tilt_x, tilt_y, width, like those that inkd
publishes. `inkd.brush.trail.brushed_mm` gives a stroke's samples their widths.

    system = ParticleSystem(budget=3000, seed=0)
    system.pour("stroke id", rows, "#1c2333ff")  # and again as the stroke gains rows
    system.step()  # a sixtieth of a second
    particles = unpack_particles(system.frame())  # from inkd_protocols.particles
"""

from inkd.brush.particles.system import ParticleSystem

__all__ = ["ParticleSystem"]
