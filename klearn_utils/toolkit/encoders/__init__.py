"""Pretrained models that turn words and sentences into vectors."""
