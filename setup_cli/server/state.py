"""What the routes share, and the dependencies that hand it to them."""

from dataclasses import dataclass
from typing import Annotated, cast

from fastapi import Depends, Request

from setup_cli.server.config import ServerConfig
from setup_cli.server.mail import Mailer
from setup_cli.server.pools import PooledDatabase
from setup_cli.server.storage import Storage


@dataclass(frozen=True)
class State:
    config: ServerConfig
    storage: Storage
    mailer: Mailer


# Neither blocks, and being async spares each request two trips through the thread pool.
async def _state(request: Request) -> State:
    return cast(State, request.app.state.memstore)


AppState = Annotated[State, Depends(_state)]


async def _database(state: AppState) -> PooledDatabase:
    return state.storage.database()


Db = Annotated[PooledDatabase, Depends(_database)]
