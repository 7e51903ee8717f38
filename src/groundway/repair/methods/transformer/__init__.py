"""A small Transformer in the style of TrajFM, trained here."""
