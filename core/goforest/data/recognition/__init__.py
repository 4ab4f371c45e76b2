"""What a file holds, when its owner has not said."""
