"""The product: one folder per owner of state, with its pure rules beside it."""
