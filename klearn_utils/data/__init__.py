"""Corpora: what one is, and every way to get one."""
