"""The local method: lightning adds light suddenly, takes none away, and leaves no trace."""
