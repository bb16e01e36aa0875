"""Works out what has changed since the scene was read, so that only that is read again."""
