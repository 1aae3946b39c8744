"""Where the MQTT broker is, and how to speak to it."""

from dataclasses import dataclass, field

from yarl import URL

from inkd_protocols.encoding import Encoding
from inkd_protocols.ink import InkError

_PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True, slots=True)
class Broker:
    host: str
    port: int
    tls: bool
    user: str | None
    password: str | None = field(repr=False)
    encoding: Encoding
    obey_commands: bool

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def parse_broker(address: str, encoding: Encoding, obey_commands: bool) -> Broker:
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
    port = port or _PORTS[url.scheme]
    return Broker(
        host, port, url.scheme == "mqtts", url.user, url.password, encoding, obey_commands
    )
