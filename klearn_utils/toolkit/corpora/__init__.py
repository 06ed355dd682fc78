"""The built-in corpora, and their downloads."""
