"""Levels Chinese and Japanese text: characters are centred on their line and evenly spaced."""

from inkd.beautify.levelling.characters.leveller import CharacterLines

__all__ = ["CharacterLines"]
