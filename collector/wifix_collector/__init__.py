"""Scans from Android phones and recordings, sent over MQTT."""
