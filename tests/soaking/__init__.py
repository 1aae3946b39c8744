"""A day's writing with everything on and everything going wrong, for a test and a benchmark."""
