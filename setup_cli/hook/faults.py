"""Lets the parts of a hook fail one by one: a full disk must not stop recall, nor a damaged store capture."""

from setup_cli.base.paths import Folders


class Faults:
    """`with faults:` notes an exception and goes on."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if not isinstance(error, Exception):
            return False
        from setup_cli.base import log

        self.messages.append(log.describe(error))
        return True

    def first(self) -> str | None:
        if not self.messages:
            return None
        from setup_cli.base.redaction import redact

        return redact(self.messages[0])

    def log(self, folders: Folders, process: str) -> None:
        for message in dict.fromkeys(self.messages):
            from setup_cli.base import log

            log.write(folders, process, message)
