"""Maintenance: the shipped priors, and the committed results."""
