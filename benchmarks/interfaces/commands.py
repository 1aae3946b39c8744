"""The commands on files, and their twins in the Python API."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.interfaces.bench import Bench, Row


class Feature(NamedTuple):
    name: str
    size: str  # the usual one; blank if it has only one
    command: str
    twin: str = ""
    after: tuple[str, ...] = ()  # commands that fill its state folder


LINE, PAGE, PHOTO, SHEET = "1 sentence", "4 sentences", "1 megapixel", "12 characters"
LIBRARY = ("inkd library add masters",)
SKELETONS = (*LIBRARY, "inkd search ../1/photo.jpg --method skeleton")
HAND = ("inkd enroll Liu hand/*", "inkd enroll Ada signatures/*")

# fmt: off
FEATURES = [
    Feature("floor: python", "", "python -c pass"),
    Feature("floor: import numpy", "", "python -c 'import numpy'"),
    Feature("floor: import numba", "", "python -c 'import numba'"),
    Feature("--help", "", "inkd --help"),
    Feature("convert", PAGE, "inkd convert page.csv -o o.inkml",
            "write(read('page.csv'), 'o.inkml')"),
    Feature("beautify", PAGE, "inkd beautify page.csv -o o.csv",
            "write(neaten(read('page.csv')), 'o.csv')"),
    Feature("beautify --polish", PAGE, "inkd beautify page.csv --polish -o o.csv",
            "write(neaten(read('page.csv'), polish=True), 'o.csv')"),
    Feature("render to PNG", PAGE, "inkd render page.csv -o o.png",
            "render(read('page.csv'), 'o.png')"),
    Feature("render to PDF", PAGE, "inkd render page.csv -o o.pdf",
            "render(read('page.csv'), 'o.pdf')"),
    Feature("writers learn", PAGE, "inkd writers learn Ada page.csv"),
    Feature("plot ink", PAGE, "inkd plot page.csv -o o.gcode", "plot('page.csv', 'o.gcode')"),
    Feature("trace to a skeleton", PHOTO, "inkd trace photo.jpg -o o.png",
            "skeleton('photo.jpg').save('o.png')"),
    Feature("trace to strokes", PHOTO, "inkd trace photo.jpg -o o.csv",
            "write(trace('photo.jpg'), 'o.csv')"),
    Feature("trace --page", SHEET, "inkd trace sheet.png --page -o o.csv",
            "write(trace('sheet.png', page=True), 'o.csv')"),
    Feature("style", PHOTO, "inkd style photo.jpg", "style_of('photo.jpg')"),
    Feature("style --page", SHEET, "inkd style sheet.png --page",
            "style_of('sheet.png', page=True)"),
    Feature("library add", "100 images", *LIBRARY, "add_to_library('masters')"),
    Feature("search", "among 100", "inkd search ../1/photo.jpg",
            "find('../1/photo.jpg')", SKELETONS),
    Feature("search by skeleton", "among 100", "inkd search ../1/photo.jpg --method skeleton",
            "find('../1/photo.jpg', method='skeleton')", SKELETONS),
    Feature("enroll", "30 images", HAND[0], "enroll('Liu', *glob('hand/*'))"),
    Feature("identify", SHEET, "inkd identify sheet.png --page",
            "identify('sheet.png', page=True)", HAND),
    Feature("verify", SHEET, "inkd verify Liu sheet.png --page",
            "verify('Liu', 'sheet.png', page=True)", HAND),
    Feature("verify a signature", "1 file", "inkd verify Ada questioned/*",
            "for file in glob('questioned/*'): verify('Ada', file)", HAND),
    Feature("restyle", PHOTO, "inkd restyle photo.jpg --style caoquan -o o.png",
            "restyle('photo.jpg', style='caoquan').save('o.png')"),
    Feature("restyle --page", SHEET, "inkd restyle sheet.png --page --style caoquan -o o.png",
            "restyle('sheet.png', style='caoquan', page=True).save('o.png')"),
    Feature("vary a picture", PHOTO, "inkd vary photo.jpg -o o/",
            "vary('photo.jpg')[0].save('o.png')"),
    Feature("vary ink", LINE, "inkd vary line.csv -o o/", "write(vary('line.csv')[0], 'o.csv')"),
    Feature("compose Chinese", "10 characters", "inkd compose @chinese.txt -o o.png",
            "compose(Path('chinese.txt').read_text(), 'o.png')"),
    Feature("compose Latin", LINE, "inkd compose @latin.txt -o o.csv",
            "compose(Path('latin.txt').read_text(), 'o.csv')"),
]
# fmt: on


def rows(bench: Bench) -> Iterator[Row]:
    for name, size, command, twin, after in FEATURES:
        for interface, run, job in (
            ("command", bench.command, command),
            ("python", bench.python, twin),
        ):
            if job and bench.wants(interface, name):
                # The usual size is run twice, since the first may compile, import or fill caches.
                folders = [bench.folders[0], *bench.folders[: 2 if size else 1]]
                first, *costs = (run(each, bench.state(each, after), job) for each in folders)
                costs[0] = {key: min(first[key], value) for key, value in costs[0].items()}
                yield Row(interface, name, size, costs)
