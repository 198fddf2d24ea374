"""wifix on one machine: private servers, `wifix up` and the demo."""
