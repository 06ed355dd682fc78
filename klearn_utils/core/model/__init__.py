"""The score of Eq. 2, the K in it, and the importance model under it."""
