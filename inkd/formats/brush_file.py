"""The user's own brushes: `brushes.toml` in inkd's config folder."""

import platformdirs

from inkd.brush.presets import BUILT_IN, Brushes, parse_brushes
from inkd_protocols.errors import InkError


def read_brushes() -> Brushes:
    """With the built-in ones."""
    path = platformdirs.user_config_path("inkd") / "brushes.toml"
    try:
        return parse_brushes(path.read_text(encoding="utf-8-sig"), BUILT_IN)
    except FileNotFoundError:
        return BUILT_IN
    except (OSError, ValueError) as error:
        raise InkError(f"{path}: {error}") from None
