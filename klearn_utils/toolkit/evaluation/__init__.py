"""Judging methods, metrics, systems and annotators on any corpus."""
