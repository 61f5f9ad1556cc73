"""Orgs: their members, invitations, requests to join and service keys."""
