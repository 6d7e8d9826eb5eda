"""The command line, the Deck and the MCP server. Each only calls tools and follows events."""
