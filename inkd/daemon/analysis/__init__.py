"""Style, matches and advice for the page's characters, from a child process."""
