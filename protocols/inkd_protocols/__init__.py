"""Ink types, inkd's messages and their encodings, and a client."""
