"""The pages. Each is rendered on the server, and its address holds its filters."""
