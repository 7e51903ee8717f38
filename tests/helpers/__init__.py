"""What tests share: small maps, loopback servers and scripted models."""
