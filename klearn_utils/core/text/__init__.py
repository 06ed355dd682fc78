"""Eq. 1: texts as counts of their words."""
