"""The extension's one WebSocket."""
