"""`inkd wall`: every station on a broker, on one page. It stores nothing."""
