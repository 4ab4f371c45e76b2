"""The compiled inner loops of the importance measures."""
