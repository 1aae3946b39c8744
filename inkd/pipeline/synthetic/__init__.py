"""A synthetic writer for the demo and the tests: our own letters, written by an unsteady hand."""

from inkd.pipeline.synthetic.demo_text import DEMO_TEXT
from inkd.pipeline.synthetic.page import write_text

__all__ = ["DEMO_TEXT", "write_text"]
