"""Converse over a brief, with the guard."""
