"""The frame around the pages: menus, the sidebar and help."""
