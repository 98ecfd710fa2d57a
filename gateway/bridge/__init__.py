"""The agent bridge and the MCP server, as views of the operation table."""
