"""What every page shares.

Put a page's routes on `guard.page_router()`: it checks each POST's CSRF token, acts on a double click once, and shows a
Refusal as a page.
A template lives in templates/, extends base.html, and builds its forms from the macros in forms.html.
"""
