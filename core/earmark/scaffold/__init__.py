"""`earmark new`: working plugins to start from."""
