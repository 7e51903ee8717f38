"""Whole tracks put on the network: `groundway match`."""
