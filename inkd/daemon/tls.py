"""Certificates and keys, with errors that name the file."""

import hashlib
import re
import ssl
from pathlib import Path
from typing import NoReturn

from inkd_protocols.errors import InkError


def load_identity(context: ssl.SSLContext, certificate: Path, key: Path | None) -> None:
    """With no `key`, it is in the certificate's file."""

    def refuse_prompt() -> NoReturn:
        raise InkError(f"{key or certificate} has a passphrase; remove it with `openssl pkey`")

    try:
        context.load_cert_chain(certificate, key, refuse_prompt)
    except OSError as error:
        files = f"{certificate} and {key}" if key else f"{certificate} alone"
        raise InkError(
            f"{files}: expected a PEM certificate and its own key ({error.strerror})"
        ) from None


def fingerprint(certificate: Path) -> str:
    """Of the first in the chain, which is the server's own."""
    pattern = f"{ssl.PEM_HEADER}.*?{ssl.PEM_FOOTER}"
    if not (first := re.search(pattern, certificate.read_text("latin-1"), re.DOTALL)):
        raise InkError(f"{certificate}: expected a line {ssl.PEM_HEADER}")
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(first[0])).hexdigest()
