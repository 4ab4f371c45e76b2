"""The forms that start a training, an evaluation or a test."""
