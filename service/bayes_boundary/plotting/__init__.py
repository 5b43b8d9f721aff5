"""Pictures of a model. Only `scene` may be imported at start-up: the rest loads matplotlib."""
