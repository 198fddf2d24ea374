"""MQTT intake, device state in Redis, and publishing of positions."""
