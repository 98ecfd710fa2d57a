"""Each user-facing operation, defined once. Routes and commands are views of this table."""
