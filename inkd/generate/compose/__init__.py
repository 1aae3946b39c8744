"""Text as strokes: its layout, Latin letters and Chinese punctuation."""
