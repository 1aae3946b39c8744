"""`inkd devices`, `events`, `record` and `doctor`."""
