"""Check each sentence of a model's answer before anyone sees it."""
