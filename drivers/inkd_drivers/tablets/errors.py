"""What can go wrong with a tablet."""

from inkd_protocols.errors import InkError


class TabletError(InkError):
    """A tablet cannot be read. The message names the device and the cure."""
