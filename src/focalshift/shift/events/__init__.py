"""Events: how they are written, and which tumours have them."""
