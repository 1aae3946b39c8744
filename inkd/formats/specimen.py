"""A sheet of a hand's clusters, as SVG: members faint, their mean bold, and a count."""

from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np

from inkd.beautify.clusters import Cluster
from inkd.brush.trail import trails
from inkd.formats.registry import write_output
from inkd.formats.svg import filled_paths
from inkd_protocols.ink import SAMPLE_COLUMNS, Rows

WIDTH_MM = 210.0
MARGIN_MM = 10.0
GAP_MM = 9.0
UNIT_MM = 5.0
TEXT_MM = 4.0
MEMBERS_DRAWN = 30


def write_specimen(title: str, clusters: Sequence[Cluster], path: Path) -> None:
    write_output(_encode(title, clusters), path)


def _encode(title: str, clusters: Sequence[Cluster]) -> bytes:
    parts, top_mm = [_text(title, MARGIN_MM, MARGIN_MM + TEXT_MM, "start")], MARGIN_MM + TEXT_MM
    width_mm = WIDTH_MM
    for row in _rows(clusters):
        above_mm = -min(_box_mm(cluster)[0, 1] for cluster in row)
        below_mm = max(_box_mm(cluster)[1, 1] for cluster in row)
        left_mm, middle_mm = MARGIN_MM, top_mm + GAP_MM + above_mm
        top_mm = middle_mm + below_mm + 1.5 * TEXT_MM
        for cluster in row:
            before_mm, after_mm = _box_mm(cluster)[:, 0]
            centre_mm = (left_mm - before_mm, middle_mm)
            members = [path for member in cluster.members[:MEMBERS_DRAWN] for path in member]
            parts += [
                b'<g fill="#2f6fd0" fill-opacity="0.5">\n%b</g>\n' % _ink(members, centre_mm, 0.25),
                b'<g fill="#000">\n%b</g>\n' % _ink(cluster.mean, centre_mm, 0.8),
                _text(f"× {len(cluster.members)}", centre_mm[0], top_mm, "middle"),
            ]
            left_mm += after_mm - before_mm + GAP_MM
        width_mm = max(width_mm, left_mm)
    width, height = f"{width_mm:.1f}", f"{top_mm + MARGIN_MM:.1f}"
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="{TEXT_MM}">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n'
    )
    return b"".join([opening.encode(), *parts, b"</svg>\n"])


def _rows(clusters: Sequence[Cluster]) -> list[list[Cluster]]:
    rows: list[list[Cluster]] = []
    room_mm = 0.0
    for cluster in clusters:
        width_mm = float(np.ptp(_box_mm(cluster)[:, 0]))
        if width_mm > room_mm:
            rows.append([])
            room_mm = WIDTH_MM - 2 * MARGIN_MM
        rows[-1].append(cluster)
        room_mm -= width_mm + GAP_MM
    return rows


def _box_mm(cluster: Cluster) -> Rows:
    points = UNIT_MM * np.vstack([path for member in cluster.members for path in member])
    return np.array([points.min(axis=0), points.max(axis=0)])


def _ink(paths: list[Rows], centre_mm: tuple[float, float], width_mm: float) -> bytes:
    strokes = [
        np.pad(UNIT_MM * path + centre_mm, ((0, 0), (0, SAMPLE_COLUMNS - 2))) for path in paths
    ]
    widths_mm = [np.full(len(path), width_mm) for path in paths]
    return b"".join(filled_paths(trails(strokes, widths_mm, [True] * len(paths))))


def _text(text: str, x_mm: float, y_mm: float, anchor: str) -> bytes:
    place = f'x="{x_mm:.1f}" y="{y_mm:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="#555">{escape(text)}</text>\n'.encode()
