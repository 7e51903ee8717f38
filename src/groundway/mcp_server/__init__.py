"""Tools for agents, over MCP."""
