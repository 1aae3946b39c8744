"""A certificate authority and what it signs, made by openssl."""

import subprocess

from tests.programs import require_program


def certify(folder, name, host=None):
    """The paths of a certificate and its key. "ca" signs itself, and then the others."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    make = [require_program("openssl"), "req", "-x509", "-nodes", "-subj", f"/CN={name}"]
    make += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    if name == "ca":
        make += ["-addext", "keyUsage=keyCertSign"]
    else:
        make += ["-CA", folder / "ca.pem", "-CAkey", folder / "ca.key"]
        make += ["-addext", "basicConstraints=CA:FALSE"]
    if host:
        make += ["-addext", f"subjectAltName={host}"]
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key
