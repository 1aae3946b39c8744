"""Neatening, in a child process, and the hand that it keeps."""
