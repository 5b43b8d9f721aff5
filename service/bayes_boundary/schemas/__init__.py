"""What requests and answers look like, and their translation to the engine."""
