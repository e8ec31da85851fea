"""Suggesting the name at a cursor."""
