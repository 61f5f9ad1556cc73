"""Every route of signing in."""

from setup_cli.server.accounts import takeover_pages
from setup_cli.server.identity import account_pages, consent_pages, oauth_routes, provider_pages

routers = [
    oauth_routes.router,
    consent_pages.router,
    account_pages.router,
    provider_pages.router,
    takeover_pages.router,
]
