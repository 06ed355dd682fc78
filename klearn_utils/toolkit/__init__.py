"""What this project adds for users: their files, built-in corpora, further scorers, and analyses."""
