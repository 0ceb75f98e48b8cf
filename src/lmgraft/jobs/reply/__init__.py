"""Drafting a reply from a thread, its attachments, a profile and rules."""
