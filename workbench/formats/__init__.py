"""Readers and writers for the files that users and other toolkits bring."""
