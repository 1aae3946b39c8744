"""Where the MQTT broker is, and how to speak to it."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path

from yarl import URL

from inkd.daemon.tls import load_identity
from inkd_protocols.encoding import Encoding
from inkd_protocols.errors import InkError

_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True, slots=True)
class Broker:
    host: str
    port: int
    tls: ssl.SSLContext | None
    user: str | None
    password: str | None = field(repr=False)
    encoding: Encoding
    obey_commands: bool

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_broker(
    address: str,
    encoding: Encoding,
    obey_commands: bool,
    ca: Path | None = None,
    certificate: Path | None = None,
    key: Path | None = None,
) -> Broker:
    # The address is never quoted back, since it may hold a password.
    refusal = InkError(
        "the broker's URL is mqtt://[USER:PASSWORD@]HOST[:PORT], or mqtts:// for TLS; "
        "write / ? # in a password as %2F %3F %23"
    )
    try:
        url = URL(address)
        host, port = url.host, url.explicit_port
        # The resolver refuses a name such as a..b with an error that aiomqtt does not expect.
        (host or "").encode("idna")
    except ValueError:
        raise refusal from None
    if url.scheme not in _PORTS or not host or url.path_qs not in ("", "/") or url.fragment:
        raise refusal
    # yarl drops what is not printable, and paho sends no password without a user.
    is_whole = address.strip().isprintable() and (url.user or not url.password)
    if not is_whole or port == 0 or " " in host or not host.isprintable():
        raise refusal
    port = port or _PORTS[url.scheme]
    if url.scheme == "mqtt" and (ca or certificate or key):
        raise InkError("certificates are for an mqtts:// URL, and mqtt:// is not encrypted")
    tls = _tls_context(ca, certificate, key) if url.scheme == "mqtts" else None
    return Broker(host, port, tls, url.user, url.password, encoding, obey_commands)


def _tls_context(ca: Path | None, certificate: Path | None, key: Path | None) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise InkError(f"{ca}: expected PEM certificates ({error.strerror})") from None
    if certificate:
        load_identity(context, certificate, key)
    elif key:
        raise InkError("--mqtt-key needs --mqtt-cert")
    return context
