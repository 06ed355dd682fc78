"""Users' tables and JSON, read as topics."""
