//! Fetching the pages and MCP resources that a knowledge base cites.
