"""Tables, charts, buttons and text that any page can use."""
