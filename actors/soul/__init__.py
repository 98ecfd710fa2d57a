"""The profile: what the user is interested in, with the evidence for it."""
