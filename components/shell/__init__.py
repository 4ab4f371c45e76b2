"""The frame around every page: menu, address, owner and progress."""
