"""The server's error replies."""

from setup_cli.base.errors import MemstoreError


class Refusal(MemstoreError):
    """Sent as `{"error": code, "message": message}`. The message is one plain sentence."""

    def __init__(self, status: int, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.headers = headers or {}


class TooOften(Refusal):
    def __init__(self, seconds: int) -> None:
        wait = f"{seconds} seconds" if seconds < 120 else f"{-(-seconds // 60)} minutes"
        message = f"That was asked too often. Try again in {wait}."
        super().__init__(429, "too_many_requests", message, {"Retry-After": str(seconds)})


class Unavailable(Refusal):
    """The database failed. The cause is for whoever runs the server, so clients get only `message`."""

    def __init__(self, cause: str) -> None:
        message = "The server cannot use its database at the moment. Try again shortly."
        super().__init__(503, "unavailable", message, {"Retry-After": "5"})
        self.args = (cause,)
