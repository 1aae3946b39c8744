"""Characters made on request, by one child process: replays, lessons and other styles."""
