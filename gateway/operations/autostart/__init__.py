"""Starting at login: one entry in the user's own account, kept in the way that each system expects."""
