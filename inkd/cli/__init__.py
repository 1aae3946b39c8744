"""The command line. Heavy modules are imported late, so that --help answers at once."""
