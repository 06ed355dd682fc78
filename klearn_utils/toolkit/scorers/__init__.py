"""Scorers beyond the paper's, and the files that priors are stored in."""
