"""The MCP server: the bridge's skills and some more of the operation table, as tools."""
