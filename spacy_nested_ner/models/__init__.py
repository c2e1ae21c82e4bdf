"""The registered Thinc architectures."""
