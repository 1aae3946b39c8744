"""The functions of `import inkd`. Each imports what it needs, so that this costs nothing."""
