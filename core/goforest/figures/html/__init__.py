"""Tables and small pieces of HTML."""
