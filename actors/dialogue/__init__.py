"""Talking with the user: the conversation, the agent, and the one worker that applies what it changes."""
