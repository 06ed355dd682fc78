"""The commands that work on a corpus, a prior or a text. Importing them adds them to the application."""

from klearn_utils.cli.commands import evaluating, learning, scoring

__all__ = ["evaluating", "learning", "scoring"]
