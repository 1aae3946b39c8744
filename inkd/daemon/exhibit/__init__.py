"""`--exhibit`: one visitor after another, each on a clean page, and works in between."""

from inkd.daemon.exhibit.visits import Exhibit, ExhibitSetup

__all__ = ["Exhibit", "ExhibitSetup"]
