"""The library of characters: filling it, indexing it and searching it."""
