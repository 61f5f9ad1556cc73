"""The mail that orgs send. Each function gives a subject and a text."""

from setup_cli.server.orgs.invitations import DAYS, Invitation
from setup_cli.server.orgs.requests import JoinRequest


def invitation(invited: Invitation, link: str, server: str) -> tuple[str, str]:
    return (
        f"You are invited to {invited.org} on memstore",
        f"You are invited to share the coding agents' memory of {invited.org}. To accept, open:\n\n{link}\n\n"
        f"Then, on your own machine:\n\n    memstore setup {server} --org {invited.org}\n\n"
        f"The link is for {invited.email} alone, so do not forward it. It works once, within {DAYS} days.\n"
        "If you did not expect it, ignore this mail.\n",
    )


def request_to_join(request: JoinRequest, server: str) -> tuple[str, str]:
    return (
        f"{request.email} asks to join {request.org} on memstore",
        f"{request.email} asks to join {request.org}, and so to read and add to the team's memory.\n\n"
        f"To approve or deny, open:\n\n{server}/orgs/{request.org}/requests/{request.id}\n\n"
        "Opening the link changes nothing. You sign in, and then choose.\n",
    )


def approval(request: JoinRequest, server: str) -> tuple[str, str]:
    return (
        f"You are in {request.org} on memstore",
        f"An admin approved your request. To finish, run:\n\n    memstore login {server} --org {request.org}\n",
    )
